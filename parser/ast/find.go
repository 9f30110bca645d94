package ast

import "reflect"

// All returns the nodes of one type in a tree, each before those inside it. Reflection spares this rare task a case for every node.
func All[T Node](root Node) []T { return appendAll[T](nil, reflect.ValueOf(root)) }

func appendAll[T Node](found []T, part reflect.Value) []T {
	switch part.Kind() {
	case reflect.Interface:
		return appendAll(found, part.Elem())
	case reflect.Pointer:
		if node, ok := reflect.TypeAssert[T](part); ok && !part.IsNil() {
			found = append(found, node)
		}
		return appendAll(found, part.Elem())
	case reflect.Slice:
		for i := range part.Len() {
			found = appendAll(found, part.Index(i))
		}
	case reflect.Struct:
		for i := range part.NumField() {
			found = appendAll(found, part.Field(i))
		}
	}
	return found
}
