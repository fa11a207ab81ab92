"""An agent and a performer for `sealed-handoff work`: JSON in, JSON out."""

import json
import sys


def decide(run):
    """A model would get run["brief"] and run["tools"] here."""
    if "results" not in run:
        context = run["context"]
        return {"kind": "act", "action": "refund", "target": context["order"], "params": {"cents": context["cents"]}}
    [refund] = run["results"]
    if refund["status"] != "done":
        return {"kind": "fail", "code": "refund.failed", "message": refund["message"]}
    return {"kind": "done", "value": refund["value"]}


def pay(permit):
    """A payment service would get permit["idempotencyKey"] here."""
    print(f"paying for {permit['id']}", file=sys.stderr)
    return {"kind": "done", "value": {"order": permit["target"], "paid": permit["params"]["cents"]}}


if __name__ == "__main__":
    # Bytes, because the input is UTF-8 whatever the locale says.
    work = json.load(sys.stdin.buffer)
    json.dump(pay(work) if work["kind"] == "permit" else decide(work), sys.stdout)
