# Ready once an export's status is "done". To make it a sensor: npx fantail sensor f/team/export_done.py
import json
from urllib.request import urlopen


def main(url: str):
    # A 503 or a reset raises an error, which counts as not yet.
    with urlopen(url, timeout=20) as response:
        export = json.load(response)
    return {"ready": export["status"] == "done", "saw": f"the export is {export['status']}", "value": export}
