"""The form in which a message is stored."""

from pydantic import BaseModel, ConfigDict


class StoredMessage(BaseModel):
    """A message in a file. `text` stands in where a later release no longer knows the id."""

    model_config = ConfigDict(extra="forbid")

    id: str
    values: "dict[str, str | int | float | StoredMessage | list[str | StoredMessage]]" = {}
    text: str
