package live

// thresholds are the sizes at which this package changes its ways. No result depends on them, and tests shrink them.
type thresholds struct {
	// heldShare divides memory_limit to give the bytes that a shelf keeps in memory. The rest is for the search,
	// for copying while rows are tidied, and for the other shelf.
	heldShare    int64
	garbageRows  int   // the fewest released rows that are worth a tidying
	blockRows    int   // that the matcher gets at a time, which keeps them in the processor's cache
	eventRows    int64 // the most inserted rows that are taken at once, without a sort
	searchRows   int   // of a large commit, that settle before they are searched
	journalBytes int64 // the least size at which a journal is written anew
	pieceBytes   int   // in one row of a journal's table
	endBytes     int   // the most of a journal that stays in the status, which a small commit writes anyway
}

var limits = thresholds{
	heldShare: 8, garbageRows: 4096, blockRows: 8192, eventRows: 1 << 16, searchRows: 1 << 17,
	journalBytes: 512 << 10, pieceBytes: 256 << 10, endBytes: 384,
}
