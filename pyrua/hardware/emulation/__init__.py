"""The rehearsal rig: vendors' real SDKs against an emulated controller and cameras."""
