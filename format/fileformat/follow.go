package fileformat

import (
	"context"
	"slices"
	"strings"

	"github.com/minidb/minidb/format/fileformat/fileio"
	"github.com/minidb/minidb/format/fileformat/textfile"
	"github.com/minidb/minidb/internal/rowsource"
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/types"
)

// restart is the value of COPY's option FOLLOW that disregards the stored place.
const restart = "restart"

// Follows reports whether options ask to follow a file, and whether from its start whatever was read before.
func Follows(options []Option) (follows, restarts bool) {
	at := slices.IndexFunc(options, func(o Option) bool { return o.key() == "follow" })
	if at < 0 {
		return false, false
	}
	restarts = strings.EqualFold(options[at].Value, restart)
	return restarts || parseBool(options[at], &follows) == nil && follows, restarts
}

func setFollow(_ *settings, o Option) error {
	if strings.EqualFold(o.Value, restart) {
		return nil
	}
	return parseBool(o, new(bool)) // Follows reads it
}

// followedRelation adds the options for a pattern above a followed file.
type followedRelation struct {
	*textfile.Followed
	following rowsource.Following
}

func (r *followedRelation) Following() rowsource.Following { return r.following }

func openFollowed(ctx context.Context, env Env, function string, paths []string, options []Option) (rowsource.Relation, error) {
	s := newSettings(env, functions[function], textfile.Lenient)
	if err := s.apply(options, reading); err != nil {
		return nil, err
	}
	if len(paths) > 1 || s.fileName != "" || s.hive == textfile.Yes {
		return nil, sqlerr.Unsupported("follow with several files, filename or hive_partitioning")
	}
	followed, err := s.follow(ctx, env, paths[0], fileio.Place{})
	if err != nil {
		return nil, err
	}
	return &followedRelation{followed, s.following}, nil
}

// FollowCopy returns the rows that COPY FROM with FOLLOW loads, from a place on, with exactly the given fields.
func FollowCopy(
	ctx context.Context, env Env, path string, from fileio.Place, fields []types.Field, options []Option,
) (_ *textfile.Followed, err error) {
	defer sqlerr.Recover(&err)
	s, err := copySettings(env, options, textfile.Faithful)
	if err != nil {
		return nil, err
	}
	if s.format == "" {
		source, err := fileio.AwaitFirstLine(ctx, env.Access, path, from)
		if err != nil {
			return nil, err
		}
		if s.format, err = detectForCopy(source, fields, options); err != nil {
			return nil, err
		}
		s.text.Strictness = textfile.Lenient
	}
	if err := s.apply(options, reading|copying); err != nil {
		return nil, err
	}
	s.text.Columns = fields
	return s.follow(ctx, env, path, from)
}

func (s *settings) follow(ctx context.Context, env Env, path string, from fileio.Place) (*textfile.Followed, error) {
	names, err := fileio.Glob(env.Access, path)
	if err != nil {
		return nil, err
	}
	if names[0] != path {
		return nil, sqlerr.Unsupported("following a pattern or a directory").WithHint("Name the one file that is being written.")
	}
	start := func() (fileio.Follower, error) { return fileio.Follow(env.Access, path, from) }
	followed, err := textfile.Follow(ctx, path, start, s.text)
	if err != nil {
		return nil, err
	}
	s.tellOfDoubts(ctx, followed.Relation)
	followed.Report = s.report
	return followed, nil
}
