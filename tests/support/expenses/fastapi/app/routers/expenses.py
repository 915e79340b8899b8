from datetime import date, datetime
from decimal import Decimal

from fastapi import APIRouter
from pydantic import BaseModel, Field
from sqlalchemy import select

from app.database import Db
from app.models.expense import Expense

router = APIRouter(prefix="/expenses")


class NewExpense(BaseModel):
    title: str = Field(min_length=1)
    amount: Decimal
    spent_on: date = Field(alias="spentOn")


@router.get("")
def list_expenses(db: Db):
    rows = db.scalars(select(Expense).order_by(Expense.id))
    return [{"id": r.id, "title": r.title, "amount": r.amount, "spentOn": r.spent_on} for r in rows]


@router.post("")
def add_expense(new: NewExpense, db: Db):
    expense = Expense(**new.model_dump(), saved_at=datetime.now())
    db.add(expense)
    db.commit()
    return {"id": expense.id}
