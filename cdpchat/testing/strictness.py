"""What a real site would refuse, as far as that can be known with no browser."""

import os
from collections.abc import Sequence

from cdpchat.answer import Model
from cdpchat.chat.context import TurnContext
from cdpchat.chat.exchange.switches import check_choices
from cdpchat.errors import ModelUnavailable
from cdpchat.settings.home import Home
from cdpchat.settings.names import essence_of_model, match_provider
from cdpchat.settings.sites import builtin_site, load_site, shipped_names
from cdpchat_drivers.site import Site
from cdpchat_policy import quoted


def real_site(name: str, home: str | os.PathLike[str] | None) -> Site:
    """With no `home`, the site files of whoever runs the tests have no say."""
    if home is not None:
        return load_site(Home.locate(home), name)
    site = builtin_site(match_provider(name, shipped_names()))
    assert site is not None
    return site


def check_strictly(site: Site, turn: TurnContext, models: Sequence[Model] | None) -> None:
    """A model is judged only if the script lists those on offer."""
    check_choices(site, turn)
    if (wanted := turn.request.choices.model) and site.models and models is not None:
        offered = [model.name for model in models if model.available]
        essences = [essence_of_model(name, site.models.family) for name in (wanted, *offered)]
        if essences[0] not in essences[1:]:
            raise ModelUnavailable(
                f"{site.name}: model {quoted(wanted)} is not on offer. "
                f"On offer: {', '.join(offered) or 'none'}."
            )
