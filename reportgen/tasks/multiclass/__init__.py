"""Several classes, of which each row has one."""
