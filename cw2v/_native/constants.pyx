"""The numbers that Python and native code must agree on. They stand in constants.pxd."""
