"""Two accounts and their signed tokens."""

import hashlib
import hmac
import secrets

from schema import users

SECRET = secrets.token_bytes()


def digest(password):
    return hashlib.sha256(password.encode()).hexdigest()


ACCOUNTS = [
    {"username": "admin", "password_hash": digest("admin-pass"), "role": "admin"},
    {"username": "clerk", "password_hash": digest("clerk-pass"), "role": "clerk"},
]


def sign(username, role):
    claim = f"{username}.{role}"
    return f"{claim}.{hmac.new(SECRET, claim.encode(), 'sha256').hexdigest()}"


def log_in(db, username, password):
    user = db.execute(users.select().where(users.c.username == username)).first()
    return sign(user.username, user.role) if user and user.password_hash == digest(password) else None


def user_of(token):
    username, role, *_ = [*token.split("."), ""]
    return {"username": username, "role": role} if token == sign(username, role) else None
