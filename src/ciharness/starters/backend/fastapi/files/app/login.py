"""Accounts with roles, and a session in a signed cookie."""

import hashlib
import os
import secrets
from typing import Annotated

from fastapi import APIRouter, Depends, FastAPI, HTTPException, Request
from pydantic import BaseModel
from sqlalchemy import select
from starlette.middleware.sessions import SessionMiddleware

from app.database import Db, SessionLocal
from app.models.user import User

LOGIN_REQUIRED = False
# Username: (password, role). Created while there is no user. Change the passwords before others can reach the app.
FIRST_ACCOUNTS = {"admin": ("admin123", "admin")}
PUBLIC_PATHS = {"/api/health", "/api/login", "/api/logout", "/api/me"}

router = APIRouter(prefix="/api")


class Credentials(BaseModel):
    username: str
    password: str


def hash_password(password: str, salt: str | None = None) -> str:
    salt = salt or secrets.token_hex(16)
    return f"{salt}${hashlib.scrypt(password.encode(), salt=salt.encode(), n=2**14, r=8, p=1).hex()}"


def password_matches(password: str, stored: str) -> bool:
    return secrets.compare_digest(hash_password(password, stored.partition("$")[0]).encode(), stored.encode())


def session_user(request: Request, db: Db) -> User | None:
    user_id = request.session.get("user_id")
    return None if user_id is None else db.get(User, user_id)


SessionUser = Annotated[User | None, Depends(session_user)]


def current_user(user: SessionUser) -> User:
    if user is None:
        raise HTTPException(401, "Please log in.")
    return user


CurrentUser = Annotated[User, Depends(current_user)]


def require_role(*roles: str):
    def check(user: CurrentUser) -> None:
        if user.role not in roles:
            raise HTTPException(403, "Your role may not do this.")

    return Depends(check)


def guard(request: Request, user: SessionUser) -> None:
    if LOGIN_REQUIRED and request.url.path not in PUBLIC_PATHS:
        current_user(user)


@router.post("/login")
def log_in(credentials: Credentials, request: Request, db: Db):
    user = db.scalar(select(User).where(User.username == credentials.username))
    if user is None or not password_matches(credentials.password, user.password_hash):
        raise HTTPException(401, "Wrong username or password.")
    request.session["user_id"] = user.id
    return me(user)


@router.post("/logout", status_code=204)
def log_out(request: Request):
    request.session.clear()


@router.get("/me")
def me(user: SessionUser):
    return {"user": user and {"id": user.id, "username": user.username, "role": user.role}}


def install(app: FastAPI) -> None:
    """Guards every route that is added after this call."""
    # Without $SECRET_KEY, sessions end when the server stops.
    app.add_middleware(SessionMiddleware, secret_key=os.environ.get("SECRET_KEY") or secrets.token_hex(32))
    app.router.dependencies.append(Depends(guard))
    app.include_router(router)


def create_first_accounts() -> None:
    with SessionLocal.begin() as db:
        if LOGIN_REQUIRED and db.scalar(select(User).limit(1)) is None:
            for username, (password, role) in FIRST_ACCOUNTS.items():
                db.add(User(username=username, password_hash=hash_password(password), role=role))
