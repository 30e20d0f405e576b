"""The statistical models. Arrays go in and come out; nothing here reads, writes or prints."""
