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
	// Now is what the texts "now" and "today" go by. If it is zero, they go by the clock.
	Now time.Time

	location *time.Location
	meanings []meaning // if set, the zone is an abbreviation, and has only the offsets that the location gave that name
	from, to int64     // the stretch, in UTC; to is past its end
	offset   int64
}

// NewZone returns a converter for a location. Nil is UTC.
func NewZone(location *time.Location) *Zone {
	if location == nil || location == time.UTC {
		return &Zone{location: time.UTC, from: math.MinInt64, to: math.MaxInt64}
	}
	return &Zone{location: location}
}

func (z *Zone) now() int64 {
	if z.Now.IsZero() {
		return time.Now().UnixMicro()
	}
	return z.Now.UnixMicro()
}

// Fixed reports whether the offset never changes, so that every day has 24 hours.
func (z *Zone) Fixed() bool {
	if z.from == z.to {
		z.find(0)
	}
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
	if z.meanings != nil {
		z.to = math.MaxInt64
		for _, m := range z.meanings {
			if m.from > instant {
				z.to = m.from
				break
			}
			z.from, z.offset = m.from, m.offset
		}
		return
	}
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
	if !z.Fixed() || !strings.ContainsAny(name, "0123456789") {
		return name
	}
	if parts := posixZone.FindStringSubmatch(name); parts != nil && parts[1] != "" {
		return strings.Trim(parts[1], "<>")
	}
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
	if z.meanings != nil {
		// The location settles the instant, and that which meaning applies.
		return local - z.Offset(NewZone(z.location).ToUTC(local))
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
	zone, err := NewZone(nil).Lookup(name)
	if err != nil {
		return nil, err
	}
	return zone.location, nil
}

var posixZone = regexp.MustCompile(`^([A-Za-z]*|<[^>]*>)([+-]?)([01]?\d|2[0-3])(?::([0-5]?\d)(?::([0-5]?\d))?)?$`)

// Lookup returns the zone that AT TIME ZONE names in a session of the zone z: an abbreviation, a name or a POSIX offset.
func (z *Zone) Lookup(name string) (*Zone, error) {
	if zone := z.ofAbbreviation(name); zone != nil {
		return zone, nil
	}
	if location := namedZone(name); location != nil {
		return NewZone(location), nil
	}
	parts := posixZone.FindStringSubmatch(name)
	if parts == nil {
		return nil, sqlerr.New(sqlerr.InvalidParameterValue, `time zone "%s" not recognized`, name)
	}
	hours, _ := strconv.Atoi(parts[3])
	minutes, _ := strconv.Atoi(parts[4])
	seconds, _ := strconv.Atoi(parts[5])
	west := 3600*hours + 60*minutes + seconds
	if parts[2] == "-" {
		west = -west
	}
	return NewZone(time.FixedZone(strings.ToUpper(name), -west)), nil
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
