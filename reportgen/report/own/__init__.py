"""The author's own sections: their files, turned into blocks."""
