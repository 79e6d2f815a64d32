"""The records that all layers share. Nothing here does any I/O."""
