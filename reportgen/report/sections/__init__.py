"""One module a section. Each yields its blocks, or none when it has nothing to say."""
