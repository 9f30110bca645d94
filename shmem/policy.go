package shmem

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/minidb/minidb/internal/sqlerr"
)

// maxNodes is the most nodes that a Linux kernel can be built for.
const maxNodes = 1024

// List is an ascending set of node or CPU numbers.
type List []int

// parseList reads the kernel's notation, such as "0,2-3". Numbers must be below limit.
func parseList(text string, limit int) (list List, ok bool) {
	for item := range strings.SplitSeq(text, ",") {
		from, to, isRange := strings.Cut(item, "-")
		if !isRange {
			to = from
		}
		first, firstErr := strconv.ParseUint(strings.TrimSpace(from), 10, 16)
		last, lastErr := strconv.ParseUint(strings.TrimSpace(to), 10, 16)
		if firstErr != nil || lastErr != nil || first > last || int(last) >= limit {
			return nil, false
		}
		for n := int(first); n <= int(last); n++ {
			if at, found := slices.BinarySearch(list, n); !found {
				list = slices.Insert(list, at, n)
			}
		}
	}
	return list, true
}

func (l List) String() string {
	var items []string
	for first := 0; first < len(l); {
		last := first
		for last+1 < len(l) && l[last+1] == l[last]+1 {
			last++
		}
		if last == first {
			items = append(items, strconv.Itoa(l[first]))
		} else {
			items = append(items, fmt.Sprintf("%d-%d", l[first], l[last]))
		}
		first = last + 1
	}
	return strings.Join(items, ",")
}

// Mode is the kind of a NUMA policy.
type Mode uint8

// The modes, with their spelling in the numa setting.
const (
	Auto      Mode = iota // auto: all usable nodes if there are several
	Off                   // off
	All                   // all
	Preferred             // 0,2: may spill to other nodes
	Strict                // =0,2
	Confined              // @0,2: strict, and the process runs on those nodes' CPUs
)

// Policy is a value of the numa setting. The zero value is auto.
type Policy struct {
	Mode  Mode
	Nodes List
}

// ParsePolicy reads a value of the numa setting.
func ParsePolicy(text string) (Policy, error) {
	word := strings.ToLower(strings.TrimSpace(text))
	switch word {
	case "auto":
		return Policy{Mode: Auto}, nil
	case "off":
		return Policy{Mode: Off}, nil
	case "all", "on":
		return Policy{Mode: All}, nil
	}
	mode := Preferred
	if rest, found := strings.CutPrefix(word, "="); found {
		mode, word = Strict, rest
	} else if rest, found := strings.CutPrefix(word, "@"); found {
		mode, word = Confined, rest
	}
	nodes, ok := parseList(word, maxNodes)
	if !ok {
		return Policy{}, sqlerr.New(sqlerr.InvalidParameterValue, `invalid value for parameter "numa": %q`, text).
			WithDetail("%s", describeUsable(UsableNodes())).
			WithHint("Use auto, off, all, or a list of nodes such as 0,2-3 with an optional = or @ before it.")
	}
	return Policy{Mode: mode, Nodes: nodes}, nil
}

func (p Policy) String() string {
	return [...]string{"auto", "off", "all", "", "=", "@"}[p.Mode] + p.Nodes.String()
}

func describeUsable(usable List, err error) string {
	if err != nil {
		return fmt.Sprintf("No node is usable: %v.", err)
	}
	return fmt.Sprintf("The usable nodes are: %s.", usable)
}

// Placement is a policy as it applies to this machine. The zero value leaves placement to the kernel.
type Placement struct {
	Nodes  List
	Strict bool
	// Reason says why Nodes is empty.
	Reason string
}

func (p Placement) String() string {
	switch {
	case len(p.Nodes) == 0:
		return "off: " + p.Reason
	case p.Strict:
		return "bound to nodes " + p.Nodes.String()
	}
	return "on nodes " + p.Nodes.String()
}

// Resolve checks the policy against the nodes that the process may use.
func (p Policy) Resolve() (Placement, error) {
	if p.Mode == Off {
		return Placement{Reason: "the numa setting is off"}, nil
	}
	return p.resolve(UsableNodes())
}

func (p Policy) resolve(usable List, refusal error) (Placement, error) {
	switch {
	case refusal != nil && p.Mode == Auto:
		return Placement{Reason: refusal.Error()}, nil
	case refusal != nil:
		return Placement{}, sqlerr.New(sqlerr.SystemError, "could not apply numa = %s: %w", p, refusal).
			WithHint("With numa = auto the database opens without NUMA placement.")
	case p.Mode == Auto && len(usable) < 2:
		return Placement{Reason: "only one node is usable"}, nil
	case p.Mode == Auto || p.Mode == All:
		return Placement{Nodes: usable}, nil
	}
	// The kernel would drop an unusable node from a mask without a word.
	for _, node := range p.Nodes {
		if !slices.Contains(usable, node) {
			return Placement{}, sqlerr.New(sqlerr.InvalidParameterValue, "NUMA node %d is not usable", node).
				WithDetail("%s", describeUsable(usable, nil)).
				WithHint("A node is usable if it has memory and the process's cpuset allows it.")
		}
	}
	return Placement{Nodes: p.Nodes, Strict: p.Mode != Preferred}, nil
}

// Available reports whether the kernel lets this process place memory on nodes.
func Available() bool {
	_, err := UsableNodes()
	return err == nil
}

// HugePages is a value of the huge_pages setting. The zero value is try.
type HugePages uint8

// The values of huge_pages.
const (
	HugeTry         HugePages = iota // reserved huge pages if there are enough, else transparent ones
	HugeOff                          // ordinary pages
	HugeOn                           // reserved huge pages, or an error
	HugeTransparent                  // transparent huge pages, leaving the reserve alone
)

// ParseHugePages reads a value of the huge_pages setting.
func ParseHugePages(text string) (HugePages, error) {
	switch strings.ToLower(strings.TrimSpace(text)) {
	case "try":
		return HugeTry, nil
	case "off", "false", "no", "0":
		return HugeOff, nil
	case "on", "true", "yes", "1":
		return HugeOn, nil
	case "transparent":
		return HugeTransparent, nil
	}
	return 0, sqlerr.New(sqlerr.InvalidParameterValue, `invalid value for parameter "huge_pages": %q`, text).
		WithHint("Available values: off, try, on, transparent.")
}

func (h HugePages) String() string { return [...]string{"try", "off", "on", "transparent"}[h] }
