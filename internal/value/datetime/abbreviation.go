package datetime

import (
	"math"
	"strings"
	"sync"
	"time"
)

// An abbreviation such as IST means what it does in PostgreSQL. If the session's zone has ever used it, it means what it did there.
// Otherwise it has a fixed offset, or, like MSK, follows one zone whose offset has changed.

const longestAbbreviation = len("CETDST")

// fixedAbbreviations lists abbreviations by their minutes east of UTC.
var fixedAbbreviations = map[int]string{
	-600: "HST TAHT", //nolint:misspell // Tahiti
	-570: "MART",
	-540: "AKST GAMT",
	-480: "AKDT PST",
	-420: "MST PDT",
	-360: "CST GALT MDT",
	-300: "ACT CDT COT EST PET",
	-240: "AMT AST BOT EDT",
	-210: "NFT NST",
	-180: "ADT BRA BRT CLST GFT PMST PYST UYT WGT",
	-150: "NDT",
	-120: "BRST FNT PMDT UYST WGST",
	-60:  "AZOT EGT FNST",
	0:    "AZOST EGST GMT UCT UT UTC WET Z ZULU",
	60:   "BST CET MET MEZ WAT WETDST",
	120:  "BDST CEST CETDST EET IST MEST MESZ METDST SAST",
	180:  "EAT EEST EETDST FET IDT",
	210:  "IRT",
	240:  "MSD MUT RET SCT",
	270:  "AFT",
	300:  "MUST MVT PKT TFT TJT UZT",
	345:  "NPT",
	360:  "ALMT BDT BTT KGST PKST UZST XJT YEKST",
	390:  "MMT",
	420:  "ALMST CXT ICT WAST",
	480:  "AWST BNT BORT CCT HKT MYT PHT WADT",
	525:  "ACWST",
	540:  "AWSST JAYT JST KST PWT ULAST WDT",
	570:  "ACST CAST",
	600:  "AEST CHUT DDUT KDT LIGT MPT PGT TRUT YAPT",
	630:  "ACDT ACSST CADT LHST SADT",
	660:  "AEDT AESST PONT VUT",
	720:  "FJT GILT MHT NZST NZT TVT WAKT WFT",
	765:  "CHAST",
	780:  "FJST NZDT TOT",
	825:  "CHADT",
}

// changingAbbreviations lists abbreviations by the zone that they follow.
var changingAbbreviations = map[string]string{
	"America/Argentina/Buenos_Aires": "ARST ART",
	"America/Asuncion":               "PYT",
	"America/Caracas":                "VET",
	"America/Guyana":                 "GYT",
	"America/Santiago":               "CLT",
	"Antarctica/Davis":               "DAVT",
	"Antarctica/Mawson":              "MAWT",
	"Asia/Anadyr":                    "ANAST ANAT",
	"Asia/Ashgabat":                  "TMT",
	"Asia/Baku":                      "AZST AZT",
	"Asia/Bishkek":                   "KGT",
	"Asia/Colombo":                   "LKT",
	"Asia/Irkutsk":                   "IRKST IRKT",
	"Asia/Kamchatka":                 "PETST PETT",
	"Asia/Krasnoyarsk":               "KRAST KRAT",
	"Asia/Magadan":                   "MAGST MAGT",
	"Asia/Novosibirsk":               "NOVST NOVT",
	"Asia/Omsk":                      "OMSST OMST",
	"Asia/Singapore":                 "SGT",
	"Asia/Tbilisi":                   "GEST GET",
	"Asia/Ulaanbaatar":               "ULAT",
	"Asia/Vladivostok":               "VLAST VLAT",
	"Asia/Yakutsk":                   "YAKST YAKT",
	"Asia/Yekaterinburg":             "YEKT",
	"Asia/Yerevan":                   "AMST",
	"Atlantic/Stanley":               "FKST FKT",
	"Australia/Lord_Howe":            "LHDT",
	"Europe/Moscow":                  "MSK",
	"Europe/Volgograd":               "VOLT",
	"Indian/Chagos":                  "IOT",
	"Pacific/Easter":                 "EASST EAST",
	"Pacific/Fakaofo":                "TKT",
	"Pacific/Kiritimati":             "LINT",
	"Pacific/Kosrae":                 "KOST",
	"Pacific/Niue":                   "NUT",
	"Pacific/Rarotonga":              "CKT",
}

var minutesOfAbbreviation, zoneOfAbbreviation = byWord(fixedAbbreviations), byWord(changingAbbreviations)

func byWord[T comparable](lists map[T]string) map[string]T {
	index := map[string]T{}
	for key, words := range lists {
		for word := range strings.FieldsSeq(words) {
			index[word] = key
		}
	}
	return index
}

// meaning is the offset that an abbreviation has from an instant on.
type meaning struct{ from, offset int64 }

// histories maps each location to the meanings of its abbreviations, in the order of time.
var histories sync.Map

// meaningsIn returns what an abbreviation in upper case has meant in a location. The first meaning holds for all earlier times too.
func meaningsIn(location *time.Location, abbreviation string) []meaning {
	// After this year a zone only repeats its rules.
	const lastYear = 2100
	if history, known := histories.Load(location); known {
		return history.(map[string][]meaning)[abbreviation]
	}
	history := map[string][]meaning{}
	for t := time.Unix(math.MinInt32<<4, 0).In(location); !t.IsZero() && t.Year() <= lastYear; {
		name, seconds := t.Zone()
		name, offset := strings.ToUpper(name), int64(seconds)*Second
		switch known := history[name]; {
		case !isLetter(byteAt(name, 0)): // such as +03, which is no abbreviation
		case known == nil:
			history[name] = []meaning{{math.MinInt64, offset}}
		case known[len(known)-1].offset != offset:
			history[name] = append(known, meaning{t.UnixMicro(), offset})
		}
		_, end := t.ZoneBounds()
		if !end.IsZero() && !end.After(t) {
			end = t.Add(time.Hour * 24) // package time ends a stretch a day early on the last day of a leap year
		}
		t = end
	}
	histories.Store(location, history)
	return history[abbreviation]
}

// ofAbbreviation returns the zone that an abbreviation names in a session of the zone z, or nil.
func (z *Zone) ofAbbreviation(word string) *Zone {
	word = strings.ToUpper(word)
	if !z.Fixed() {
		if meanings := meaningsIn(z.location, word); meanings != nil {
			return &Zone{location: z.location, meanings: meanings}
		}
	}
	if minutes, known := minutesOfAbbreviation[word]; known {
		return NewZone(time.FixedZone(word, 60*minutes))
	}
	if location := namedZone(zoneOfAbbreviation[word]); location != nil {
		return &Zone{location: location, meanings: meaningsIn(location, word)}
	}
	return nil
}
