package datetime

import (
	"math"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"
	_ "time/tzdata" // so that zones work where the system has none

	"github.com/minidb/minidb/internal/sqlerr"
)

// Zone converts between UTC and local time. It remembers the last stretch of time with one offset,
// so it is fast on times that are close together, and belongs to one goroutine.
type Zone struct {
	location *time.Location
	from, to int64 // the stretch, in UTC; to is past its end
	offset   int64
}

// NewZone returns a converter for a location. Nil is UTC.
func NewZone(location *time.Location) *Zone {
	if location == nil || location == time.UTC {
		return &Zone{location: time.UTC, from: math.MinInt64, to: math.MaxInt64}
	}
	return &Zone{location: location}
}

// Fixed reports whether the offset never changes, so that every day has 24 hours.
func (z *Zone) Fixed() bool {
	z.Offset(0)
	return z.from == math.MinInt64 && z.to == math.MaxInt64
}

// Offset returns how far local time is ahead of UTC at an instant, in microseconds.
func (z *Zone) Offset(instant int64) int64 {
	if instant < z.from || instant >= z.to {
		z.find(instant)
	}
	return z.offset
}

func (z *Zone) find(instant int64) {
	t := time.UnixMicro(instant).In(z.location)
	_, seconds := t.Zone()
	z.from, z.to, z.offset = math.MinInt64, math.MaxInt64, int64(seconds)*Second
	start, end := t.ZoneBounds()
	if !start.IsZero() {
		z.from = max(start.Unix(), math.MinInt64/Second) * Second
	}
	if !end.IsZero() {
		z.to = min(end.Unix(), math.MaxInt64/Second) * Second
	}
}

// Abbreviation returns the short name of the zone at an instant.
func (z *Zone) Abbreviation(instant int64) string {
	name, _ := time.UnixMicro(instant).In(z.location).Zone()
	return name
}

// ToLocal returns what clocks in the zone show at an instant.
func (z *Zone) ToLocal(instant int64) int64 {
	if IsInfinite(instant) {
		return instant
	}
	return instant + z.Offset(instant)
}

// ToUTC returns the instant when clocks in the zone show a time. As in PostgreSQL, a time that a change of offset
// skips is read with the offset before the change, and one that it repeats with the offset after.
func (z *Zone) ToUTC(local int64) int64 {
	if IsInfinite(local) {
		return local
	}
	// No offset reaches a day, so the change that matters, if any, is within a day of the local time.
	before := z.Offset(local - Day)
	if z.to > local+Day {
		return local - before
	}
	after := z.Offset(local + Day)
	if z.Offset(local-after) == after {
		return local - after
	}
	return local - before
}

// abbreviations are the common ones of PostgreSQL's default set, in minutes east of UTC.
var abbreviations = map[string]int{
	"z": 0, "zulu": 0, "ut": 0, "utc": 0, "uct": 0, "gmt": 0, "wet": 0,
	"bst": 60, "cet": 60, "met": 60, "mez": 60, "wat": 60, "cest": 120, "mest": 120, "mesz": 120, "eet": 120, "ist": 120,
	"sast": 120, "eest": 180, "msk": 180, "eat": 180, "idt": 180, "pkt": 300, "npt": 345, "ict": 420,
	"hkt": 480, "sgt": 480, "pht": 480, "awst": 480, "jst": 540, "kst": 540, "acst": 570, "aest": 600, "acdt": 630,
	"aedt": 660, "nzst": 720, "nzdt": 780, "ndt": -150, "brt": -180, "adt": -180, "nst": -210, "ast": -240,
	"edt": -240, "est": -300, "cdt": -300, "cst": -360, "mdt": -360, "mst": -420, "pdt": -420, "pst": -480,
	"akdt": -480, "akst": -540, "hst": -600,
}

// loadedZones maps lower-case names to the locations read from the zone database.
var loadedZones sync.Map

// LoadZone returns the zone that the timezone setting names: a name from the zone database in any case,
// a number of hours east of UTC, or a POSIX offset such as UTC+3, which counts westwards.
func LoadZone(name string) (*time.Location, error) {
	const mostHours = 24
	if hours, err := strconv.ParseFloat(name, 64); err == nil && math.Abs(hours) < mostHours {
		seconds := int64(hours * 3600)
		return time.FixedZone(string(appendOffset(nil, seconds*Second)), int(seconds)), nil
	}
	if location := namedZone(name); location != nil {
		return location, nil
	}
	return LookupZone(name)
}

var posixZone = regexp.MustCompile(`^([A-Za-z]*|<[^>]*>)([+-]?)([01]?\d|2[0-3])(?::([0-5]\d))?$`)

// LookupZone returns the zone that AT TIME ZONE names: an abbreviation, a name or a POSIX offset.
func LookupZone(name string) (*time.Location, error) {
	if minutes, known := abbreviations[strings.ToLower(name)]; known {
		return time.FixedZone(strings.ToUpper(name), 60*minutes), nil
	}
	if location := namedZone(name); location != nil {
		return location, nil
	}
	parts := posixZone.FindStringSubmatch(name)
	if parts == nil {
		return nil, sqlerr.New(sqlerr.InvalidParameterValue, `time zone "%s" not recognized`, name)
	}
	hours, _ := strconv.Atoi(parts[3])
	minutes, _ := strconv.Atoi(parts[4])
	west := 3600*hours + 60*minutes
	if parts[2] == "-" {
		west = -west
	}
	return time.FixedZone(strings.ToUpper(name), -west), nil
}

var zoneName = regexp.MustCompile(`^[a-z][a-z0-9/_+-]{0,63}$`)

func namedZone(name string) *time.Location {
	lower := strings.ToLower(name)
	if lower == "utc" {
		return time.UTC
	}
	if location, loaded := loadedZones.Load(lower); loaded {
		return location.(*time.Location)
	}
	if !zoneName.MatchString(lower) || strings.HasPrefix(lower, "local") || posixZone.MatchString(name) {
		return nil
	}
	// The database cannot be listed, so the usual capitalisations are tried.
	titled := titleCase(lower)
	region, city, _ := strings.Cut(titled, "/")
	for _, spelling := range []string{
		titled, name, strings.ToUpper(name), strings.ToUpper(region) + "/" + city, region + "/" + strings.ToUpper(city),
	} {
		if location, err := time.LoadLocation(spelling); err == nil {
			loadedZones.Store(lower, location)
			return location
		}
	}
	return nil
}

func titleCase(lower string) string {
	titled := []byte(lower)
	for i, c := range titled {
		if isLetter(c) && (i == 0 || !isLetter(lower[i-1])) {
			titled[i] = c - 'a' + 'A'
		}
	}
	return string(titled)
}
