"""The language server: transport, protocol, session and scheduling. The features are in `spvcore.ide`."""
