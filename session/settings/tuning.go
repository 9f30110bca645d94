package settings

import (
	"regexp"
)

// tuning matches the settings that steer PostgreSQL's planner and executor, none of which can change a result.
var tuning = regexp.MustCompile(`(?i)^(enable_\w+|\w+_cost|jit\w*|geqo\w*|(max|min)_parallel_\w+|parallel_leader_participation|` +
	`(join|from)_collapse_limit|(maintenance_)?work_mem|hash_mem_multiplier|effective_cache_size|max_stack_depth|plan_cache_mode)$`)

// OnlyTunesPostgreSQL reports whether SET may pass over a name, so that scripts which were tuned for PostgreSQL run.
func OnlyTunesPostgreSQL(name string) bool { return tuning.MatchString(name) }
