"""Works out the app file of an app that exists, from its manifests and source, with no model."""
