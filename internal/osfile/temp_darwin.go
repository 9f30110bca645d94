package osfile

import "os"

func temp(dir string) (*os.File, error) { return createAndUnlink(dir) }
