package datetime

import (
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/minidb/minidb/internal/value/types"
)

func loadZone(t *testing.T, name string) *time.Location {
	location, err := LoadZone(name)
	require.NoError(t, err)
	return location
}

func TestCalendarAgreesWithPackageTime(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for i := range 20000 {
		date := int64(i - 1000)
		if i%2 == 0 {
			date = MinDate + random.Int64N(MaxDate-MinDate)>>random.IntN(12)
		}
		want := time.Unix(date*(Day/Second), 0).UTC()
		c := CivilOf(date)
		require.Equal(t, Civil{int64(want.Year()), int64(want.Month()), int64(want.Day())}, c)
		require.Equal(t, date, c.Date())
		require.True(t, c.Valid())
		wantYear, wantWeek := want.ISOWeek()
		year, week := isoWeek(date)
		require.Equal(t,
			[]int64{int64(wantYear), int64(wantWeek), int64(want.Weekday()), int64(want.YearDay())},
			[]int64{year, week, weekday(date), dayOfYear(date)})
	}
}

func TestZoneRemembersOnlyWhatHolds(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for _, name := range []string{"America/New_York", "Australia/Lord_Howe", "Pacific/Apia", "Africa/Casablanca", "Asia/Kolkata"} {
		location := loadZone(t, name)
		zone := NewZone(location)
		require.False(t, zone.Fixed())
		for instant := int64(-30000 * Day); instant < 40000*Day; instant += random.Int64N(20*Day) - 2*Day {
			_, seconds := time.UnixMicro(instant).In(location).Zone()
			require.Equal(t, int64(seconds)*Second, zone.Offset(instant))
			local := zone.ToLocal(instant)
			require.Equal(t, local, zone.ToLocal(zone.ToUTC(local)))
		}
	}
}

func TestLocalTimesAtChangesOfOffset(t *testing.T) {
	zone := NewZone(loadZone(t, "america/new_york"))
	for local, want := range map[string]string{
		"2024-03-10 01:59": "2024-03-10 01:59:00-05", "2024-03-10 02:30": "2024-03-10 03:30:00-04",
		"2024-11-03 00:59": "2024-11-03 00:59:00-04", "2024-11-03 01:30": "2024-11-03 01:30:00-05",
		"1800-01-01": "1800-01-01 00:00:00-04:56:02", "2400-07-01": "2400-07-01 00:00:00-04",
	} {
		instant, err := zone.Parse(local, types.TimestampTZKind)
		require.NoError(t, err)
		require.Equal(t, want, string(zone.AppendTimestamp(nil, instant)))
	}
}

func TestLoadZone(t *testing.T) {
	for name, hours := range map[string]float64{
		"utc": 0, "us/eastern": -5, "Etc/GMT+3": -3, "EST5EDT": -5, "UTC+3": -3, "5.5": 5.5, "PST": -8, "America/Port-au-Prince": -5,
	} {
		require.Equal(t, int64(hours*Hour), NewZone(loadZone(t, name)).Offset(Year2000), name)
	}
	for _, name := range []string{"", "Local", "localtime", "../zoneinfo/UTC", "America", "Mars/Base", "NaN"} {
		_, err := LoadZone(name)
		require.Error(t, err, name)
	}
}

func FuzzTemplate(f *testing.F) {
	f.Add("10/Oct/2023:13:55:36.25 -0700", "DD/Mon/YYYY:HH24:MI:SS.MS TZHTZM")
	f.Add("2024 52 7 EST", "FXIYYY IW ID TZ")
	f.Add("21 05 3rd", `CC YY FMDDDth "x\"`)
	f.Fuzz(func(t *testing.T, text, pattern string) {
		template, zone := CompileTemplate(pattern), NewZone(nil)
		if instant, err := template.Scan(text, types.TimestampTZKind, zone); err == nil {
			_, err = CheckTimestamp(instant)
			require.NoError(t, err)
			template.AppendTimestamp(nil, instant, zone)
		}
	})
}
