"""The parts of the policy that say what a job needs around it: the model's provider, and the app's services."""

from typing import Annotated, Self

from pydantic import Field, StringConstraints, model_validator

from ciharness.model.record import Record

VariableName = Annotated[str, StringConstraints(pattern=r"^[A-Za-z_][A-Za-z0-9_]*$")]


class Oidc(Record):
    """How an agent's job on GitHub signs in to one cloud with no stored key."""

    aws_role: str | None = None
    """Bedrock: the ARN of the role to assume."""
    google_provider: str | None = None
    """Vertex: `projects/…/locations/global/workloadIdentityPools/…/providers/…`."""
    google_service_account: str | None = None
    """Vertex: the account to act as, if any."""
    azure_tenant: str | None = None
    azure_client: str | None = None
    """Foundry: the application's id."""

    @model_validator(mode="after")
    def _names_one_cloud(self) -> Self:
        clouds = [self.aws_role, self.google_provider, self.azure_tenant]
        if sum(map(bool, clouds)) != 1 or bool(self.azure_tenant) != bool(self.azure_client):
            raise ValueError("give `aws_role`, or `google_provider`, or both `azure_tenant` and `azure_client`")
        return self


class Service(Record):
    """A container that the app needs beside its database."""

    image: Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9]\S*$")]
    port: int = Field(ge=1, le=65535)
    """The one that it listens on, in the container."""
    env: dict[VariableName, str] = {}
    """For the container."""
    ready: str | None = None
    """A command that succeeds in the container once it serves."""
    variables: dict[VariableName, str] = {}
    """For the app. `$PORT` stands for the service's port on 127.0.0.1."""
