"""Distances between all pairs of points, a small tile at a time.

Distances come from differences of coordinates, not from a matrix product, so nothing cancels
and no BLAS threads are involved. A tile is `HEIGHT` rows against a panel of `WIDTH` rows that is
stored feature by feature. The inner loops run along the panel, so they vectorise for any number
of features, and each value loaded serves four rows.

Euclidean distances stay squared in a tile and in all extremes. Only sums take the root.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from frame_metrics._core.arrays import Floats, Ints
from frame_metrics._kernels.jit import aligned_zeros, at, kernel, summing_kernel

HEIGHT = 4
WIDTH = 256
# Features taken in one pass over a tile. Rows are padded with zeros to a multiple of it.
DEPTH = 4
EUCLIDEAN, SQUARED, MANHATTAN = range(3)
# Whole vectors are quicker than a loop's remainder, so a tile is filled to a multiple of this.
LANES = 16

# Bounds are loosened by this share of their terms, so that rounding never prunes the answer.
SLACK = 1e-10

# A literal 0 as an argument would have numba compile the callee once more.
ZERO: Any = np.int64(0)


def to_panels(rows: Floats) -> Floats:
    """Lay out every `WIDTH` rows feature by feature, in one flat array."""
    whole, rest = divmod(len(rows), WIDTH)
    depth = rows.shape[1]
    flat = aligned_zeros((whole + 1) * depth * WIDTH)
    by_row = flat.reshape(whole + 1, depth, WIDTH).transpose(0, 2, 1)
    by_row[:whole] = rows[: whole * WIDTH].reshape(whole, WIDTH, depth)
    by_row[whole, :rest] = rows[whole * WIDTH :]
    return flat


def new_tile() -> Floats:
    return aligned_zeros(HEIGHT * WIDTH)


@summing_kernel
def _fill(
    tile: Floats,
    rows: Floats,
    four: tuple[int, int, int, int],
    panels: Floats,
    panel: int,
    low: int,
    high: int,
    metric: int,
) -> None:
    """Measure `four` rows against a panel's columns `low` to `high`."""
    a, b, c, d = at(four[0]), at(four[1]), at(four[2]), at(four[3])
    depth = rows.shape[1]
    low, high = low // LANES * LANES, (high + LANES - 1) // LANES * LANES
    for j in range(low, high):
        tile[at(j)] = tile[at(j + WIDTH)] = tile[at(j + 2 * WIDTH)] = tile[at(j + 3 * WIDTH)] = 0.0
    for step in range(depth // DEPTH):
        f = step * DEPTH
        f0, f1, f2, f3 = at(f), at(f + 1), at(f + 2), at(f + 3)
        a0, a1, a2, a3 = rows[a, f0], rows[a, f1], rows[a, f2], rows[a, f3]
        b0, b1, b2, b3 = rows[b, f0], rows[b, f1], rows[b, f2], rows[b, f3]
        c0, c1, c2, c3 = rows[c, f0], rows[c, f1], rows[c, f2], rows[c, f3]
        d0, d1, d2, d3 = rows[d, f0], rows[d, f1], rows[d, f2], rows[d, f3]
        base = (panel * depth + f) * WIDTH
        if metric == MANHATTAN:
            for j in range(low, high):
                w, x = panels[at(base + j)], panels[at(base + j + WIDTH)]
                y, z = panels[at(base + j + 2 * WIDTH)], panels[at(base + j + 3 * WIDTH)]
                tile[at(j)] += abs(a0 - w) + abs(a1 - x) + abs(a2 - y) + abs(a3 - z)
                tile[at(j + WIDTH)] += abs(b0 - w) + abs(b1 - x) + abs(b2 - y) + abs(b3 - z)
                tile[at(j + 2 * WIDTH)] += abs(c0 - w) + abs(c1 - x) + abs(c2 - y) + abs(c3 - z)
                tile[at(j + 3 * WIDTH)] += abs(d0 - w) + abs(d1 - x) + abs(d2 - y) + abs(d3 - z)
        else:
            for j in range(low, high):
                w, x = panels[at(base + j)], panels[at(base + j + WIDTH)]
                y, z = panels[at(base + j + 2 * WIDTH)], panels[at(base + j + 3 * WIDTH)]
                ja, jb, jc, jd = at(j), at(j + WIDTH), at(j + 2 * WIDTH), at(j + 3 * WIDTH)
                tile[ja] = tile[ja] + (a0 - w) ** 2 + (a1 - x) ** 2 + (a2 - y) ** 2 + (a3 - z) ** 2
                tile[jb] = tile[jb] + (b0 - w) ** 2 + (b1 - x) ** 2 + (b2 - y) ** 2 + (b3 - z) ** 2
                tile[jc] = tile[jc] + (c0 - w) ** 2 + (c1 - x) ** 2 + (c2 - y) ** 2 + (c3 - z) ** 2
                tile[jd] = tile[jd] + (d0 - w) ** 2 + (d1 - x) ** 2 + (d2 - y) ** 2 + (d3 - z) ** 2


@summing_kernel
def _add_up(
    tile: Floats,
    low: int,
    high: int,
    offset: int,
    start: int,
    row_weights: tuple[float, float, float, float],
    weight: Floats,
    column_sums: Floats,
    metric: int,
) -> tuple[float, float, float, float]:
    """Add a tile's weighted distances to `column_sums`, and return the sums along its rows."""
    wa, wb, wc, wd = row_weights
    sum_a = sum_b = sum_c = sum_d = 0.0
    for j in range(low, high):
        a, b = tile[at(j)], tile[at(j + WIDTH)]
        c, d = tile[at(j + 2 * WIDTH)], tile[at(j + 3 * WIDTH)]
        if metric == EUCLIDEAN:
            a, b, c, d = np.sqrt(a), np.sqrt(b), np.sqrt(c), np.sqrt(d)
        w = weight[at(offset + j)]
        column_sums[at(offset + j - start)] += wa * a + wb * b + wc * c + wd * d
        sum_a, sum_b, sum_c, sum_d = sum_a + w * a, sum_b + w * b, sum_c + w * c, sum_d + w * d
    return sum_a, sum_b, sum_c, sum_d


@kernel
def _extremes(tile: Floats, low: int, high: int) -> tuple[float, float]:
    """The least and the greatest value in a tile's columns `low` to `high`."""
    # Floats of at least 0 sort as their bits do, and only an integer minimum vectorises.
    least, most = np.float64(np.inf).view(np.int64), np.int64(0)
    for j in range(low, high):
        a = np.float64(tile[at(j)]).view(np.int64)
        b = np.float64(tile[at(j + WIDTH)]).view(np.int64)
        c = np.float64(tile[at(j + 2 * WIDTH)]).view(np.int64)
        d = np.float64(tile[at(j + 3 * WIDTH)]).view(np.int64)
        least = min(least, min(min(a, b), min(c, d)))
        most = max(most, max(max(a, b), max(c, d)))
    return np.int64(least).view(np.float64), np.int64(most).view(np.float64)


@kernel
def sweep(
    rows: Floats,
    panels: Floats,
    weight: Floats,
    cluster: Ints,
    cluster_edges: Ints,
    cluster_weight: Floats,
    group_end: Ints,
    start: int,
    stop: int,
    metric: int,
    sums: bool,
    extremes: bool,
    tile: Floats,
    within: Floats,
    nearest: Floats,
    column_sums: Floats,
    running: Floats,
    least: Floats,
    most: Floats,
) -> None:
    """Measure rows `start` to `stop` against the later rows of their groups, each pair once.

    Rows are sorted by cluster, and `group_end` is the row at which each cluster's group ends. The
    band holds whole clusters or lies within one. A pair counts for both of its rows.

    `within` gains each row's sum of distances inside its cluster, and `nearest` is lowered to its
    mean distance to another. A band that is only part of a cluster cannot finish the later rows'
    sums, and leaves its part of them in `column_sums`. `least` and `most` get the extremes between
    and within clusters. All results are indexed from row `start` and its cluster.
    """
    for home in range(cluster[start], cluster[stop - 1] + 1):
        home_start, home_stop = cluster_edges[home], cluster_edges[home + 1]
        first, last, end = max(start, home_start), min(stop, home_stop), group_end[home]
        slot = home - cluster[start]
        for panel in range(first // WIDTH, (end - 1) // WIDTH + 1):
            offset = panel * WIDTH
            panel_stop = min(end, offset + WIDTH)
            for step in range((min(last, panel_stop) - first + HEIGHT - 1) // HEIGHT):
                # A tile that is short of rows repeats its last one, with no weight.
                row = first + step * HEIGHT
                height = min(HEIGHT, last - row)
                four = (row, min(row + 1, last - 1), min(row + 2, last - 1), row + height - 1)
                row_weights = (
                    weight[row],
                    weight[four[1]] * (height > 1),
                    weight[four[2]] * (height > 2),
                    weight[four[3]] * (height > 3),
                )
                column = max(row, offset)
                _fill(tile, rows, four, panels, panel, column - offset, panel_stop - offset, metric)
                while column < panel_stop:
                    other = cluster[column]
                    other_stop = cluster_edges[other + 1]
                    # Among the tile's rows each pair occurs twice, so only column sums count there.
                    mutual = column < row + height
                    until = min(panel_stop, row + height if mutual else other_stop)
                    low, high = column - offset, until - offset
                    column = until
                    if extremes:
                        smallest, largest = _extremes(tile, low, high)
                        if other == home:
                            most[slot] = max(most[slot], largest)
                        else:
                            least[slot] = min(least[slot], smallest)
                    if not sums:
                        continue
                    row_sums = _add_up(
                        tile, low, high, offset, start, row_weights, weight, column_sums, metric
                    )
                    for i in range(0 if mutual else height):
                        here = at(row + i - start)
                        total = running[here] + row_sums[i]
                        running[here] = total if until < other_stop else 0.0
                        if until == other_stop and other == home:
                            within[here] += total
                        elif until == other_stop:
                            nearest[here] = min(nearest[here], total / cluster_weight[other])
        if sums and first == home_start and last == home_stop:
            for j in range(first, last):
                within[at(j - start)] += column_sums[at(j - start)]
            for j in range(last, end):
                mean = column_sums[at(j - start)] / cluster_weight[at(home)]
                nearest[at(j - start)] = min(nearest[at(j - start)], mean)
            for j in range(first, end):
                column_sums[at(j - start)] = 0.0


@summing_kernel
def _project(
    rows: Floats, start: int, stop: int, centre: Floats, home: int, axis: Floats, places: Floats
) -> None:
    """Find the rows' places along `axis`, measured from the centre `home`."""
    for row in range(start, stop):
        place = 0.0
        for f in range(len(axis)):
            place += (rows[at(row), f] - centre[at(home), f]) * axis[f]
        places[at(row - start)] = place


@kernel
def _length(measure: float, metric: int) -> float:
    return measure if metric == MANHATTAN else float(np.sqrt(measure))


@kernel
def widest(
    rows: Floats,
    panels: Floats,
    radius: Floats,
    jobs: Ints,
    metric: int,
    tile: Floats,
    most: Floats,
) -> None:
    """Raise each group's `most` to the greatest distance within a cluster.

    A job is (group, start, stop, first, end): rows `start` to `stop` meet rows `first` to `end`.
    `radius` falls along a cluster, and no two rows are further apart than the sum of theirs.
    """
    for job in range(len(jobs)):
        group, start, stop = jobs[job, 0], jobs[job, 1], jobs[job, 2]
        first, end = jobs[job, 3], jobs[job, 4]
        for panel in range(first // WIDTH, (end - 1) // WIDTH + 1):
            offset = panel * WIDTH
            high = min(end - offset, WIDTH)
            for step in range((min(stop, offset + high) - start + HEIGHT - 1) // HEIGHT):
                row = start + step * HEIGHT
                low = max(max(row, first), offset) - offset
                bound = (radius[row] + radius[offset + low]) * (1 + SLACK)
                if bound <= _length(most[group], metric):
                    break
                four = (row, min(row + 1, stop - 1), min(row + 2, stop - 1), min(row + 3, stop - 1))
                _fill(tile, rows, four, panels, panel, low, high, metric)
                most[group] = max(most[group], _extremes(tile, low, high)[1])


@summing_kernel
def _aim(centre: Floats, home: int, other: int, metric: int, axis: Floats) -> float:
    """Point `axis` from one centre to another, and return their distance.

    Two points are at least as far apart as their projections onto the axis.
    """
    total = 0.0
    for f in range(len(axis)):
        axis[f] = centre[at(other), f] - centre[at(home), f]
        total += abs(axis[f]) if metric == MANHATTAN else axis[f] ** 2
    gap = _length(total, metric)
    inverse = 1 / gap if gap > 0 else 0.0
    for f in range(len(axis)):
        axis[f] = np.sign(axis[f]) if metric == MANHATTAN else axis[f] * inverse
    return gap


@kernel
def narrowest(
    rows: Floats,
    radius: Floats,
    block_edges: Ints,
    block_centre: Floats,
    jobs: Ints,
    metric: int,
    tile: Floats,
    panel: Floats,
    axis: Floats,
    places: Floats,
    other_places: Floats,
    kept: Ints,
    least: Floats,
) -> None:
    """Lower each group's `least` to the least distance between clusters.

    A block is a run of one cluster's rows, with `radius` falling along it. A job is (group, home,
    first, last): block `home` meets blocks `first` to `last`. Two blocks are skipped if their
    balls lie too far apart. Otherwise only the rows that come near enough to the other block
    along the line between the centres are measured.
    """
    for job in range(len(jobs)):
        group, home = jobs[job, 0], jobs[job, 1]
        start, stop = block_edges[home], block_edges[home + 1]
        for other in range(jobs[job, 2], jobs[job, 3]):
            if least[group] == 0:
                break
            other_start, other_stop = block_edges[other], block_edges[other + 1]
            gap = _aim(block_centre, home, other, metric, axis)
            radii = radius[start] + radius[other_start]
            reach = _length(least[group], metric) + SLACK * (gap + radii)
            if gap - radii > reach:
                continue
            _project(rows, start, stop, block_centre, home, axis, places)
            _project(rows, other_start, other_stop, block_centre, home, axis, other_places)
            front, other_front = -np.inf, np.inf
            for i in range(stop - start):
                front = max(front, places[i])
            for i in range(other_stop - other_start):
                other_front = min(other_front, other_places[i])

            column = other_start
            while column < other_stop and other_front - front <= reach:
                width, edge = ZERO, np.inf
                while column < other_stop and width < WIDTH:
                    place = other_places[column - other_start]
                    if place - front <= reach:
                        for f in range(len(axis)):
                            panel[at(f * WIDTH + width)] = rows[at(column), f]
                        width, edge = width + 1, min(edge, place)
                    column += 1
                count = 0
                for i in range(stop - start if width else 0):
                    kept[at(count)] = start + i
                    count += edge - places[i] <= reach
                for step in range((count + HEIGHT - 1) // HEIGHT):
                    i, top = step * HEIGHT, count - 1
                    four = (
                        kept[i],
                        kept[min(i + 1, top)],
                        kept[min(i + 2, top)],
                        kept[min(i + 3, top)],
                    )
                    _fill(tile, rows, four, panel, ZERO, ZERO, width, metric)
                    least[group] = min(least[group], _extremes(tile, ZERO, width)[0])
                reach = _length(least[group], metric) + SLACK * (gap + radii)
