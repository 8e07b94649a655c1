"""Two web servers and two workers that share one database and one data directory."""

from tests.system.deployments import AnnotatorSimulator, generate_instance_rows, wait_until


def test_two_servers_and_two_workers_stay_consistent(deployment, deployment_factory):
    first, second = deployment, deployment_factory(deployment.data_directory)
    second.log_file = deployment.data_directory / "second.log"
    first.start("--no-worker")
    second.start("--no-worker", "--processes", "2")

    def fetch_collocations(server):
        with server.make_client() as owner:
            return owner.get("/api/v1/projects/1/collocations?lemma=材料").raise_for_status().json()

    before = fetch_collocations(first)
    assert fetch_collocations(second) == before
    with AnnotatorSimulator(first, second).run_in_background() as simulator:
        # Import the same file concurrently: the workers must not insert duplicates.
        jobs = [
            server.start_import("instances", generate_instance_rows(500, "new"))
            for server in (first, second)
        ]
        jobs.append(second.start_import("background", [{"text": "公司生产建筑材料。" * 9}]))
        first.spawn_command("worker")
        second.spawn_command("worker")
        simulator.wait_for_labels(100)
    assert [first.wait_for_job(job)["state"] for job in jobs] == ["done"] * 3

    simulator.assert_stored_once(deployment)
    assert simulator.failures == []
    assert (deployment.count_rows("instance"), deployment.find_orphaned_shards()) == (
        460 + 500,
        set(),
    )
    assert before != fetch_collocations(first) == fetch_collocations(second)
    assert [sum(f"Job {n} of" in server.log for server in (first, second)) for n in (1, 2, 3)] == [
        1
    ] * 3

    # Gold exists exactly where an instance's labels agree unrevised, even if saved concurrently.
    unanimous_sql = """SELECT instance_id, min(senses) FROM annotation_label GROUP BY instance_id
                HAVING min(senses) = max(senses) AND count(CASE WHEN revised THEN 1 END) = 0
                ORDER BY 1"""
    gold_sql = "SELECT instance_id, senses FROM annotation_gold WHERE source = 'labels' ORDER BY 1"
    assert deployment.execute_sql(gold_sql) == deployment.execute_sql(unanimous_sql)
    wait_until(lambda: deployment.count_rows("suggestion"))


def test_concurrent_commands_initialise_a_new_database(deployment_factory, tmp_path):
    deployment = deployment_factory(tmp_path)
    commands = [
        deployment.spawn_command("shell", "-c", "print(User.objects.count(), 'users')")
        for _ in range(3)
    ]
    assert [command.wait() for command in commands] == [0] * 3
    assert deployment.log.count("0 users") == 3
