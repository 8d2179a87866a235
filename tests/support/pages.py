"""Reading back what a page of the record holds, without a browser."""

import base64
import json
import re
import zlib

import numpy as np


def launches_in(path):
    """The number of launches that there were, and those that the page has."""
    data = json.loads(re.search(r'id="record">(.*?)</script>', path.read_text(encoding="utf-8"))[1])
    return data["total"], [each | _unpacked(data["contents"][each["packed"]]) for each in data["launches"]]


def _unpacked(packed):
    line, _, rest = zlib.decompress(base64.b64decode(packed)).partition(b"\n")
    content, numbers = json.loads(line), np.frombuffer(rest, "<f8").astype(np.int64)
    for array in content["arrays"]:
        rows = 3 + 2 * len(array["shape"])
        for name, count in array["layers"].items():
            own, numbers = np.split(numbers, [rows * count])
            array["layers"][name] = own.reshape(rows, count).cumsum(axis=1).T
    content["arrays"] = {array["argument"]: array for array in content["arrays"]}
    return content


def painted(array, layer, block=None):
    """How many times the boxes of a layer cover each element."""
    counts, rank = np.zeros(array["shape"], int), len(array["shape"])
    for _, number, times, *corners in array["layers"].get(layer, ()):
        if block in (None, number):
            counts[tuple(map(slice, corners[:rank], corners[rank:]))] += times
    return counts
