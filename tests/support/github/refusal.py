"""The errors that GitHub answers with."""


class Refusal(Exception):
    def __init__(self, status, message, errors=(), headers=None):
        super().__init__(f"{status} {message} {list(errors) or ''}")
        self.status = status
        self.headers = headers or {}
        self.body = {"message": message, "documentation_url": "https://docs.github.com/rest", "status": str(status)}
        if errors:
            self.body["errors"] = list(errors)


def found(thing):
    if thing is None:
        raise Refusal(404, "Not Found")
    return thing


def invalid(resource, message):
    return Refusal(422, "Validation Failed", [{"resource": resource, "code": "custom", "message": message}])


def unprocessable(message):
    return Refusal(422, "Unprocessable Entity", [message])


def check_text(resource, field, text, *, limit=65_536, required=False):
    if required and not (text or "").strip():
        raise invalid(resource, f"{field} cannot be blank")
    if len(text or "") > limit:
        raise invalid(resource, f"{field} is too long (maximum is {limit} characters)")
    return text
