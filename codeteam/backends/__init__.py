"""Each framework's set-up. Import only the one that is needed: they take seconds to load."""
