package vfs

// surelyAt leaves the question to os.Stat, which costs a later sync nothing here.
func (osFile) surelyAt(string) bool { return false }
