"""What all records share."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, StringConstraints

Engine = Literal["sqlite", "postgres", "mysql"]

# Ids become folder, artifact and tag names.
FeatureId = Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9][A-Za-z0-9_-]{0,63}$")]
Route = Annotated[str, StringConstraints(pattern=r"^[/#]", max_length=500)]


class Record(BaseModel):
    model_config = ConfigDict(extra="forbid", use_attribute_docstrings=True)
