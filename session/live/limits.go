package live

// thresholds are the sizes at which this package changes its ways. No result depends on them, and tests shrink them.
type thresholds struct {
	// heldShare divides memory_limit to give the bytes that each shelf keeps in memory, and that the indexes do.
	// The rest is for the search, and for copying while rows are tidied.
	heldShare     int64
	garbageRows   int   // the fewest released rows that are worth a tidying
	spareKeyBytes int64 // that the table of keys may waste, beyond as much as it needs
	blockRows     int   // that the matcher gets at a time, which keeps them in the processor's cache
	sharedRows    int   // from which the shards work side by side
	eventRows     int64 // the most inserted rows that are taken at once, without a sort
	searchRows    int   // of a large commit, that settle before they are searched
	journalBytes  int64 // the least size at which a journal is written anew
	pieceBytes    int   // in one row of a journal's table
	endBytes      int   // the most of a journal that stays in the status, which a small commit writes anyway
}

var limits = thresholds{
	heldShare: 8, garbageRows: 4096, spareKeyBytes: 4 << 20, blockRows: 8192,
	sharedRows: 1024, eventRows: 1 << 16, searchRows: 1 << 17,
	journalBytes: 512 << 10, pieceBytes: 256 << 10, endBytes: 768,
}
