"""Why a bot stopped before the arbiter was done with it."""


class ArbiterError(Exception):
    """The base of this package's errors. Its message is a sentence for the bot's owner."""


class SettingsError(ArbiterError):
    """The address, token, certificate or options are missing or unusable."""


class UnreachableError(ArbiterError):
    """No arbiter answers."""


class RefusedError(ArbiterError):
    """The arbiter turned the bot away, as for a wrong token or protocol version."""
