"""Several processes lease the homes, and share what they see through the store."""

import sqlalchemy as sa
from alembic import op

revision, down_revision = "0002", "0001"


def upgrade() -> None:
    op.create_table(
        "servers",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("folder", sa.Text(), nullable=False),
        sa.Column("beats", sa.BigInteger(), nullable=False),
        sa.Column("alive_us", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_servers")),
        sqlite_autoincrement=True,
    )
    op.add_column("homes", sa.Column("server", sa.Integer()))
    op.add_column("homes", sa.Column("present", sa.JSON()))
    op.add_column("links", sa.Column("is_connected", sa.Boolean()))
    op.create_index(op.f("ix_homes_server"), "homes", ["server"])
    op.create_index(op.f("ix_homes_changed_from_us"), "homes", ["changed_from_us"])
