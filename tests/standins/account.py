"""What a site offers its user, and what it was asked for."""

from attrs import field, frozen


@frozen(kw_only=True)
class Features:
    """What a stand-in's site has. The contract suite expects all of it, and nothing more."""

    # By the names that a caller gives as `mode`.
    modes: tuple[str, ...] = ()
    temporary: bool = False
    images: bool = False
    reasoning: bool = True
    # The stream names the model that is answering.
    served_model: bool = True
    # It names a model only when that answers in place of the one asked for.
    names_substitute: bool = False
    # A refusal for a usage limit says when the limit resets.
    reset_time: bool = True
    # A chosen model is the account's model from then on.
    saves_model: bool = False
    # A signed-out visitor gets a working composer, and is not sent to sign in.
    guests: bool = False
    projects: bool = False
    # The real site may have these three. If too little is known of one, it is not modelled.
    uploads: bool = True
    known_history: bool = True  # The request by which its page loads a conversation.
    known_chat_list: bool = True
    # The page alone tells these: the reasoning, and which link is a citation of which address.
    page_has_reasoning: bool = True
    page_has_sources: bool = True


@frozen
class Model:
    name: str
    id: str
    in_submenu: bool = False
    locked: bool = False


# Ordered so that a match on part of a name finds the wrong one. The first is the default.
MODELS = (
    Model("Aster", "aster-1"),
    Model("Nova 2 Mini", "nova-2-mini"),
    Model("Nova 2", "nova-2"),
    Model("Nova 2 Pro", "nova-2-pro", in_submenu=True),
    Model("Nova", "nova-1", in_submenu=True),
    Model("Nova 3", "nova-3", locked=True),
)


@frozen
class File:
    name: str
    data: bytes = field(repr=False)


@frozen
class Message:
    """One prompt as the server got it."""

    prompt: str
    model: Model
    modes: frozenset[str] = field(default=(), converter=frozenset)
    temporary: bool = False
    project: str | None = None  # The id of the one in which it began a chat.
    files: tuple[File, ...] = field(default=(), converter=tuple)
