package analyze

import (
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestFunctionsAreAllListed(t *testing.T) {
	names := FunctionNames()
	assert.Subset(t, names, slices.Collect(maps.Keys(windowFuncs)))
	assert.Subset(t, names, slices.Collect(maps.Keys(setFuncs)))
	assert.Subset(t, names, slices.Collect(maps.Keys(patternFuncs)))
	for name := range foreignFunctions {
		assert.NotContains(t, names, name, "advice on a function that exists is never given")
	}
}
