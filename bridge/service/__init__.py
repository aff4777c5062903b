"""What stands behind every front door. All rules about who may see and do what are in here.

`dispatch` takes a request to its code in `handlers/`. That code uses the parts that `Service` holds.
"""
