"""Reports which classes and holders grow across a fleet, from two or more heap dumps of each host.

A dump's host is the folder that it is in. The executors need `heapglass`, the dumps and the
folder of the tables at the paths given here, as on a shared mount.
"""

import argparse
import json
import subprocess
from pathlib import Path
from typing import NamedTuple

from pyspark.sql import DataFrame, SparkSession, Window
from pyspark.sql import functions as F


class Exported(NamedTuple):
    dump: str
    file_by_table: dict[str, str]
    problems: list[str]


def export(heapglass: str, dump: str, tables: str, timeout: float) -> Exported:
    """Never raises, so that one bad dump does not fail the job."""
    command = [heapglass, "export", "--holders", "--format=json", f"--to={tables}", f"--name={dump}", "--", dump]
    try:
        run = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=timeout, check=False)
    except (OSError, subprocess.TimeoutExpired) as error:
        return Exported(dump, {}, [str(error)])
    try:
        answer = json.loads(run.stdout)
    except ValueError:
        return Exported(dump, {}, [run.stderr.strip() or f"heapglass ended with status {run.returncode}"])
    # What a cut dump lacks would read as growth or shrinkage.
    files = {file["table"]: file["path"] for file in answer.get("files", []) if not file["partial"]}
    return Exported(dump, files, [problem["message"] for problem in answer["problems"]])


def growth(rows: DataFrame, name: str) -> DataFrame:
    """Each host's last dump less its first, added up over the hosts."""
    dumps = rows.select("dump", "taken_millis").distinct().withColumn("host", F.regexp_replace("dump", r"[^/\\]*$", ""))
    host = Window.partitionBy("host")
    place = F.row_number().over(host.orderBy("taken_millis", "dump"))
    signs = dumps.select("dump", "host", ((place == F.count("*").over(host)).cast("int") - (place == 1).cast("int")).alias("sign"))
    by_host = (
        rows.join(signs, "dump")
        .groupBy("host", F.col(name).alias("name"))
        .agg(*(F.sum(F.col(column) * F.col("sign")).alias(column) for column in ["instances", "shallow_bytes"]))
    )
    return (
        by_host.groupBy("name")
        .agg(
            F.count_if(F.col("shallow_bytes") > 0).alias("hosts_growing"),
            F.sum("instances").alias("instances_delta"),
            F.sum("shallow_bytes").alias("shallow_bytes_delta"),
        )
        .where("instances_delta != 0 OR shallow_bytes_delta != 0 OR hosts_growing > 0")
        .orderBy(F.desc("shallow_bytes_delta"), "name")
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dumps", nargs="+", metavar="HOST/DUMP")
    parser.add_argument("--to", required=True, metavar="DIR", help="the folder for the Parquet tables")
    parser.add_argument("--heapglass", default="heapglass", metavar="PROGRAM")
    parser.add_argument("--limit", type=int, default=20, metavar="ROWS")
    parser.add_argument("--timeout", type=float, default=3600, metavar="SECONDS", help="for one dump")
    arguments = parser.parse_args()
    dumps, tables = sorted({str(Path(dump).absolute()) for dump in arguments.dumps}), str(Path(arguments.to).absolute())

    spark = SparkSession.builder.appName("Heapglass fleet growth").getOrCreate()
    tasks = spark.sparkContext.parallelize(dumps, len(dumps))
    results = tasks.map(lambda dump: export(arguments.heapglass, dump, tables, arguments.timeout)).collect()
    good = [result for result in results if result.file_by_table]
    hosts = [Path(result.dump).parent for result in good]
    report: dict[str, object] = {
        "hosts_compared": sum(hosts.count(host) > 1 for host in set(hosts)),
        "left_out": [{"dump": result.dump, "problems": result.problems} for result in results if not result.file_by_table],
    }
    for table, name in [("classes", "stable_name"), ("holders", "name")]:
        files = [Path(result.file_by_table[table]).as_uri() for result in good]
        rows = growth(spark.read.parquet(*files), name).take(arguments.limit) if files else []
        report[table] = [row.asDict() for row in rows]
    print(json.dumps(report, indent=2))
    spark.stop()


if __name__ == "__main__":
    main()
