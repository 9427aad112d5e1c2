"""The one import that runs back: `labelspec.check` is `labelcheck`'s, loaded when first used."""

from labelcheck import check, parametrize_with_laws

__all__ = ["check", "parametrize_with_laws"]
