"""`bucketwise.assign()` in a user's own models."""

from datetime import date, timedelta

MODEL = """
{{ config(materialized='view') }}
select id, 'mail' as experiment, {{ bucketwise.assign('mail', 'ID') }} as variant from {{ source('raw', 'users') }}
"""


def define(project, start, *others, **settings):
    assign = {"layer": "mail", "overrides": [{"unit_id": 5, "variant": "b"}], **settings}
    mail = {"name": "mail", "start": start, "variants": ["a", "b"], "primary": ["users"], "assign": assign}
    project.define(
        observations=[{"name": "users", "fact": "users"}],
        metrics=[{"name": "users", "numerator": "users"}],
        experiments=[mail, *({**mail, "name": name} for name in others)],
    )


def test_a_model_can_assign_and_be_the_assignment_table(project):
    project.load(users="select range as id from range(1000)")
    project.write("models/roster.sql", MODEL)
    roster = {"model": "roster", "unit": "user", "unit_id": "id", "experiment": "experiment", "variant": "variant"}
    project.set_vars(
        ab_assignments=[roster], ab_facts=[{"name": "users", "source": ["raw", "users"], "units": {"user": "id"}}]
    )

    define(project, date.today() - timedelta(3))
    project.run()
    assigned = project.table("roster").dropna().set_index("id").variant
    assert 920 < len(assigned) < 980
    assert assigned[5] == "b"
    assert project.table("ab_experiments").units.item() == len(assigned) - 1  # All but the override.

    project.run("--select", "roster", ab_now="2020-01-01")
    assert project.table("roster").variant.isna().all()

    define(project, date.today() - timedelta(3), employees_only=True)
    project.run()
    assert "employees only" in project.table("ab_experiments").reason.item()

    define(project, date.today(), "rival")
    run = project.dbt("run", "--select", "roster")
    assert not run.success
    assert "overlap the slots" in run.log
