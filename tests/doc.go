// Package tests holds the tests of the whole system: its layers, its file formats, and its behaviour under strain.
package tests
