package shmem

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/minidb/minidb/internal/sqlerr"
)

func TestParsePolicy(t *testing.T) {
	for text, want := range map[string]string{
		"auto": "auto", "OFF": "off", "on": "all", "all": "all", "0": "0",
		"3,0, 2": "0,2-3", "=1-2,2": "=1-2", "@0,2": "@0,2", "1023": "1023",
	} {
		policy, err := ParsePolicy(text)
		require.NoError(t, err, text)
		assert.Equal(t, want, policy.String())
	}
	for _, text := range []string{"", "=", "@all", "0,", "2-1", "-1", "+1", "1024", "0-99999999999", "=@0", "some"} {
		_, err := ParsePolicy(text)
		require.Error(t, err, text)
		assert.Contains(t, sqlerr.From(err).Detail, "usable", text)
	}
}

func TestResolve(t *testing.T) {
	refused := errors.New("get_mempolicy: operation not permitted")
	for _, c := range []struct {
		policy  string
		usable  List
		refusal error
		want    string
	}{
		{"auto", List{0}, nil, "off: only one node is usable"},
		{"auto", List{3}, nil, "off: only one node is usable"},
		{"auto", List{0, 1}, nil, "on nodes 0-1"},
		{"auto", nil, refused, "off: get_mempolicy: operation not permitted"},
		{"all", List{0}, nil, "on nodes 0"},
		{"all", nil, refused, "could not apply numa = all: get_mempolicy: operation not permitted. "},
		{"0,3", List{0, 1, 3}, nil, "on nodes 0,3"},
		{"=1", List{0, 1, 3}, nil, "bound to nodes 1"},
		{"@1", List{0, 1, 3}, nil, "bound to nodes 1"},
		{"1-2", List{0, 1, 3}, nil, "NUMA node 2 is not usable. The usable nodes are: 0-1,3."},
	} {
		policy, err := ParsePolicy(c.policy)
		require.NoError(t, err)
		placement, err := policy.resolve(c.usable, c.refusal)
		got := placement.String()
		if err != nil {
			got = sqlerr.From(err).Message + ". " + sqlerr.From(err).Detail
		}
		assert.Equal(t, c.want, got, c.policy)
	}
}
