from contextlib import asynccontextmanager
from importlib import import_module
from pkgutil import iter_modules

from fastapi import FastAPI, Request
from fastapi.responses import JSONResponse
from sqlalchemy import text
from sqlalchemy.exc import IntegrityError

from app import login, routers
from app.database import Db, migrate


@asynccontextmanager
async def lifespan(_app: FastAPI):
    migrate()
    login.create_first_accounts()
    yield


app = FastAPI(lifespan=lifespan)
login.install(app)

for module in iter_modules(routers.__path__):
    app.include_router(import_module(f"app.routers.{module.name}").router, prefix="/api")


@app.get("/api/health")
def health(db: Db):
    db.execute(text("SELECT 1"))
    return {"status": "ok"}


@app.exception_handler(IntegrityError)
def conflict(_request: Request, _error: IntegrityError):
    return JSONResponse({"detail": "This conflicts with other records."}, status_code=409)
