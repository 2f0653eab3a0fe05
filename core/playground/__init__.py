"""Both classifiers on points in a plane, where their decisions can be seen whole."""
