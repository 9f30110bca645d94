package minidb

import (
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/minidb/minidb/internal/sqlerr"
)

// inMemory is SQLite's spelling of a temporary database, which nobody means as a file.
const inMemory = ":memory:"

// parseSourceName splits a data source name into a path and settings.
func parseSourceName(name string) (path string, settings map[string]string, err error) {
	path, query, _ := strings.Cut(name, "?")
	settings = map[string]string{}
	for pair := range strings.FieldsFuncSeq(query, func(r rune) bool { return r == '&' }) {
		setting, escaped, hasValue := strings.Cut(pair, "=")
		value, err := url.PathUnescape(escaped)
		if err != nil || !hasValue {
			return "", nil, sqlerr.New(sqlerr.InvalidParameterValue, "invalid setting %q in the data source name", pair).
				WithHint("Write path?name=value&name=value, with %%26 for & and %%25 for %% in a value.")
		}
		settings[setting] = value
	}
	if strings.HasPrefix(path, "file:") {
		path, err = pathOfURI(path)
		if err != nil {
			return "", nil, err
		}
		path, err = applyMode(path, settings)
		if err != nil {
			return "", nil, err
		}
	}
	if path == inMemory {
		path = ""
	}
	return path, settings, nil
}

// pathOfURI reads file:name, file:/path, file:///path and file://localhost/path.
func pathOfURI(uri string) (string, error) {
	invalid := sqlerr.New(sqlerr.InvalidParameterValue, "invalid file URI %q in the data source name", uri)
	if _, err := os.Lstat(uri); err == nil {
		return "", invalid.WithDetail("There is also a file with exactly that name.").WithHint("To open that file, write ./%s.", uri)
	}
	parsed, err := url.Parse(uri)
	if err != nil || parsed.Host != "" && parsed.Host != "localhost" || strings.Contains(uri, "#") {
		return "", invalid.WithHint("Write file:name or file:///path, with %%23 for # and %%25 for %%.")
	}
	path, err := url.PathUnescape(parsed.Opaque)
	if err != nil {
		return "", invalid.WithHint("Write %%25 for %%.")
	}
	path += parsed.Path
	if rest := strings.TrimPrefix(path, "/"); filepath.VolumeName(rest) != "" { // file:///C:/data
		path = rest
	}
	return path, nil
}

// applyMode takes a URI's parameter "mode", as SQLite has it, out of the settings.
func applyMode(path string, settings map[string]string) (string, error) {
	mode, given := settings["mode"]
	delete(settings, "mode")
	switch {
	case !given || mode == "rwc":
	case mode == "ro":
		settings["read_only"] = "on"
	case mode == "memory":
		path = inMemory
	default:
		return "", sqlerr.Unsupported("mode=" + mode).WithHint("The modes are rwc, ro and memory.")
	}
	return path, nil
}
