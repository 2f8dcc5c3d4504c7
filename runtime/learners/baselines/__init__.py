"""The segmenters that studies compare grammars with. They need no grammar and make one step."""
