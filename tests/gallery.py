"""Made-up tables in the shapes of well-known ones. The last column is the target.

Each function takes a random generator. Those in DEPENDENT also give every row's true unit.
"""

import itertools

import numpy as np
from scipy.signal import lfilter

from nnet.core.columns import Spelling
from nnet.core.table import Column, Table

DEPENDENT, SERIES, CLEAN, LEAKY = {}, {}, {}, {}
DAY = 86_400


def among(registry, *facts):
    def register(function):
        registry[function.__name__] = (function, *facts) if facts else function
        return function

    return register


def table_of(columns, source="table.csv"):
    """Text becomes categories, and a column called date holds dates."""

    def column(name, values):
        values = np.asarray(values)
        if values.dtype.kind in "Ub":
            return Column.of_texts(name, values.astype(str).tolist())
        return Column(name, values.astype(float), None, Spelling(order="ymd" * (name == "date")))

    *inputs, target = itertools.starmap(column, columns.items())
    return Table(source, tuple(inputs), target)


def named(values, prefix="x"):
    return {f"{prefix}{place}": column for place, column in enumerate(values.T)}


def texts(form, *numbers):
    return np.array([form.format(*row) for row in zip(*numbers, strict=True)])


def reordered(columns, order):
    return {name: np.asarray(values)[order] for name, values in columns.items()}


def shuffled(random, columns, units):
    order = random.permutation(len(units))
    return reordered(columns, order), units[order]


def visits(random, sizes, width=8, noise=0.1):
    """Units, measurements that resemble one another within a unit, and a coin toss for each."""
    units = np.repeat(np.arange(len(sizes)), sizes)
    bodies = random.normal(size=(len(sizes), width))[units]
    measured = (bodies + noise * random.normal(size=bodies.shape)).round(2)
    return units, named(measured), (random.random(len(sizes)) < 0.5)[units]


def wander(random, rows, width, memory):
    """Series whose correlation falls by a factor of e in `memory` rows."""
    keep = np.exp(-1 / memory)
    return lfilter([np.sqrt(1 - keep**2)], [1, -keep], random.normal(size=(rows, width)), axis=0)


def ordinary(random, rows, width=5):
    """Correlated measurements, and a score that depends on them."""
    values = random.normal(size=(rows, width)) + random.normal(size=(rows, 1))
    return named(values.round(2)), values[:, 0] - values[:, 1] / 2 + random.normal(size=rows)


def lottery(random, rows, count, tail=0.0):
    """Codes, with a long tail if asked, and an effect of each on the target."""
    chances = 1 / np.arange(1, count + 1) ** tail
    codes = random.choice(count, rows, p=chances / chances.sum())
    return codes, random.normal(size=count)[codes]


@among(DEPENDENT, "groups")
def patients(random):
    units, measured, ill = visits(random, [6] * 150)
    return shuffled(random, {"patient_id": texts("P{:03}", units), **measured, "ill": ill}, units)


@among(DEPENDENT, "groups")
def mice(random):
    units, measured, _ = visits(random, [15] * 72, 40, 0.7)
    ids = texts("{}_{}", random.choice(9_000, 72, False)[units], np.arange(1080) % 15 + 1)
    return {"MouseID": ids, **measured, "class": texts("c{}", units // 9)}, units


@among(DEPENDENT, "groups")
def voices_by_file_name(random):
    units, measured, ill = visits(random, [6] * 32, 20, 0.8)
    ids = texts("phon_R01_S{:02}_{}", units, np.arange(192) % 6)
    return shuffled(random, {"name": ids, **measured, "status": ill}, units)


@among(DEPENDENT, "groups")
def telemonitoring(random):
    units, measured, _ = visits(random, random.integers(100, 170, 42), 10, 1.5)
    age, score = random.integers(40, 85, 42)[units], random.normal(30, 10, 42)[units]
    score += random.normal(size=len(units))
    return {"subject#": units + 1, "age": age, **measured, "updrs": score}, units


@among(DEPENDENT, "groups")
def few_subjects(random):
    units, measured, _ = visits(random, [200] * 9, 6, 2)
    return {**measured, "subject": units + 101, "moving": random.random(1800) < 0.5}, units


@among(DEPENDENT, "groups")
def numbers_under_a_foreign_name(random):
    units, measured, ill = visits(random, [5] * 120, 6, 0.3)
    return shuffled(random, {"Proband": units + 1000, **measured, "krank": ill}, units)


@among(DEPENDENT, "groups")
def readmissions(random):
    units, measured, ill = visits(random, random.geometric(0.75, 900), 6, 3)
    numbers = random.choice(10**7, 900, False)[units]
    return shuffled(random, {"patient_nbr": numbers, **measured, "back": ill}, units)


@among(DEPENDENT, "groups")
def countries_by_year(random):
    units, measured, _ = visits(random, [12] * 140, 3, 0.2)
    names = np.array(["".join(random.choice(list("aeiklmnost"), 8)) for _ in range(140)])[units]
    life = random.normal(60, 10, 140)[units] + random.normal(size=1680)
    return {"country": names, "year": np.arange(1680) % 12 + 1990, **measured, "life": life}, units


@among(DEPENDENT, "groups")
def firms_with_nothing_else_alike(random):
    units, effects = lottery(random, 1500, 250)
    measured, score = ordinary(random, 1500)
    return {"firm": texts("F{}", units), **measured, "profit": score + effects}, units


@among(DEPENDENT, "groups")
def sessions_within_speakers(random):
    units, measured, ill = visits(random, [12] * 40)
    sessions = texts("s{}", np.arange(480) // 3)
    return {"session_id": sessions, "SpeakerID": units, **measured, "ill": ill}, units


@among(DEPENDENT, "groups")
def engines(random):
    units, measured, _ = visits(random, random.integers(60, 140, 30), 8, 1)
    return {"unit_number": units, **measured, "life": random.normal(size=30)[units]}, units


@among(DEPENDENT, "groups")
def numbered_samples_with_nothing_else_alike(random):
    units, measured, ill = visits(random, [4] * 120, 5, 5)
    ids = texts("{}-{}", units + 300, np.arange(480) % 4)
    return shuffled(random, {"sample_id": ids, **measured, "ill": ill}, units)


@among(DEPENDENT, "runs")
def patients_in_runs(random):
    units, measured, ill = visits(random, [6] * 150)
    return {**measured, "ill": ill}, units


@among(DEPENDENT, "runs")
def uneven_runs_sorted_by_class(random):
    units, measured, _ = visits(random, random.integers(2, 20, 90), 12, 0.4)
    return {**measured, "class": texts("c{}", units // 30)}, units


@among(DEPENDENT, "runs")
def pairs_of_eyes(random):
    units, measured, _ = visits(random, [2] * 300, 8, 0.15)
    return {**measured, "pressure": random.normal(size=300)[units]}, units


@among(DEPENDENT, "runs")
def three_alike_columns_among_noise(random):
    units, measured, ill = visits(random, [8] * 100, 3, 0)
    return {**measured, **named(random.normal(size=(800, 25)), "noise"), "ill": ill}, units


@among(DEPENDENT, "runs")
def noisy_runs(random):
    units, measured, ill = visits(random, [10] * 100, 6, 0.7)
    return {**measured, "ill": ill}, units


@among(DEPENDENT, "runs")
def long_recordings(random):
    units, measured, ill = visits(random, [100] * 24, 6, 0.3)
    return {**measured, "ill": ill}, units


@among(DEPENDENT, "copies")
def oversampled_fraud(random):
    units = np.concatenate([np.arange(400), 400 + random.integers(40, size=400)])
    values = random.normal(size=(440, 6)).round(2)[units]
    return shuffled(random, {**named(values), "fraud": units >= 400}, units)


@among(DEPENDENT, "copies")
def oversampled_survey(random):
    units = np.concatenate([np.arange(1500), 1500 + random.integers(150, size=1350)])
    answers = named(random.integers(3, size=(1650, 7))[units])
    age = random.integers(18, 70, 1650)[units]
    return shuffled(random, {**answers, "age": age, "left": units >= 1500}, units)


@among(DEPENDENT, "copies")
def file_pasted_twice(random):
    measured, score = ordinary(random, 300, 3)
    units = np.arange(600) % 300
    return reordered({**measured, "score": score}, units), units


@among(DEPENDENT, "near copies")
def jittered_copies(random):
    units = np.concatenate([np.arange(500), 500 + random.integers(50, size=450)])
    values = random.normal(size=(550, 8))[units] + 0.02 * random.normal(size=(950, 8))
    return shuffled(random, {**named(values), "fraud": units >= 500}, units)


@among(DEPENDENT, "near copies")
def shuffled_visits_without_names(random):
    units, measured, ill = visits(random, [6] * 150)
    return shuffled(random, {**measured, "ill": ill}, units)


@among(SERIES)
def sensor_log(random):
    values = wander(random, 3000, 6, 30)
    return {**named(values[:, :5]), "occupied": values[:, 5] > 0}


@among(SERIES)
def random_walks(random):
    values = random.normal(size=(1500, 5)).cumsum(axis=0)
    return {**named(values[:, :4]), "price": values[:, 4]}


@among(SERIES)
def prices_by_date_alone(random):
    noise, price = random.normal(size=1000), random.normal(size=1000).cumsum()
    return {"date": np.arange(1000) * DAY, "volume": noise, "price": price}


@among(SERIES)
def stations_taking_turns(random):
    values = np.stack([wander(random, 600, 5, 15) for _ in range(4)], axis=1).reshape(2400, 5)
    station = np.array(list("NESW") * 600)
    return {"station": station, **named(values[:, :4]), "ozone": values[:, 4]}


@among(SERIES)
def noisy_sensors(random):
    values = wander(random, 3000, 7, 40) + 0.5 * random.normal(size=(3000, 7))
    return {**named(values[:, :6]), "load": values[:, 6]}


@among(CLEAN)
def sorted_by_class(random):
    measured, score = ordinary(random, 900)
    classes = texts("c{}", np.digitize(score, [-1, 1]))
    return reordered({**measured, "class": classes}, np.argsort(classes, kind="stable"))


@among(CLEAN)
def sorted_by_many_distinct_classes(random):
    classes = np.repeat(np.arange(60), 15)
    values = 2 * random.normal(size=(60, 8))[classes] + random.normal(size=(900, 8))
    return {**named(values), "class": texts("c{}", classes)}


@among(CLEAN)
def sorted_by_target(random):
    size = random.normal(size=1000)
    values = size[:, None] + 0.2 * random.normal(size=(1000, 5))
    return reordered({**named(values), "price": size}, np.argsort(size))


@among(CLEAN)
def sorted_by_an_input(random):
    values = random.normal(size=(1000, 1)) + 0.3 * random.normal(size=(1000, 5))
    columns = {**named(values), "large": values.sum(axis=1) + random.normal(0, 2, 1000) > 0}
    return reordered(columns, np.argsort(values[:, 0]))


@among(CLEAN)
def sorted_by_store(random):
    stores = np.repeat(np.arange(8), 150)
    values = 2 * random.normal(size=(8, 4))[stores] + random.normal(size=(1200, 4))
    sales = values.sum(axis=1) + random.normal(size=1200)
    return {"store_id": stores + 1, **named(values), "sales": sales}


@among(CLEAN)
def independent_orders_by_date(random):
    measured, score = ordinary(random, 1200)
    days = np.sort(random.integers(700, size=1200))
    calendar = {"date": days * DAY, "month": days // 30 % 12, "weekday": days % 7}
    return {**calendar, **measured, "spent": score + days / 300}


@among(CLEAN)
def a_log_whose_order_gives_no_help(random):
    values = wander(random, 1500, 3, 4)
    return {**named(values), "load": values[:, 0] + random.normal(0, 0.5, 1500)}


@among(CLEAN)
def full_factorial(random):
    levels = np.array(list(itertools.product(range(4), range(4), range(3), range(3), range(5))))
    return {**named(levels), "fine": levels.sum(axis=1) + random.normal(size=720) > 7}


@among(CLEAN)
def few_values(random):
    answers = random.integers(3, size=(2000, 4))
    return {**named(answers), "yes": answers.sum(axis=1) + random.normal(size=2000) > 4}


@among(CLEAN)
def correlated_answers(random):
    leaning = random.normal(size=(1500, 1))
    answers = leaning + 0.6 * random.normal(size=(1500, 14)) > 0
    return {**named(answers), "party": leaning[:, 0] + random.normal(0, 0.5, 1500) > 0}


@among(CLEAN)
def dummy_columns(random):
    codes, age = random.integers(5, size=(3000, 3)), random.integers(18, 80, 3000)
    dummies = named(np.hstack([np.eye(5)[one] for one in codes.T]))
    return {
        **dummies,
        "age": age,
        "born": 2020 - age,
        "buys": age + random.normal(0, 20, 3000) > 50,
    }


@among(CLEAN)
def many_rows_of_zeros(random):
    spent = random.exponential(size=(1500, 6)).round(2) * (random.random((1500, 1)) < 0.7)
    return {**named(spent), "stays": spent.sum(axis=1) + random.normal(0, 2, 1500) > 3}


@among(CLEAN)
def postcodes_with_coordinates(random):
    codes, effects = lottery(random, 1500, 70)
    place = random.normal(size=(70, 3))[codes] + 0.05 * random.normal(size=(1500, 3))
    price = effects + random.normal(size=1500)
    return {"zipcode": texts("0{}", codes + 1000), **named(place), "price": price}


@among(CLEAN)
def product_codes(random):
    codes, effects = lottery(random, 1500, 120)
    measured, score = ordinary(random, 1500)
    price = random.uniform(1, 99, 120).round(2)[codes]
    return {
        "product_code": texts("P{:03}", codes),
        "price": price,
        **measured,
        "n": score + effects,
    }


@among(CLEAN)
def codes_with_a_long_tail(random):
    codes, effects = lottery(random, 3000, 600, 1.0)
    measured, score = ordinary(random, 3000)
    return {"dx": texts("V{}", codes), **measured, "stay": score + effects}


@among(CLEAN)
def large_stores(random):
    codes, effects = lottery(random, 3000, 25)
    measured, score = ordinary(random, 3000)
    return {"store_id": texts("S{}", codes), **measured, "sales": score + effects}


@among(CLEAN)
def product_groups(random):
    codes, effects = lottery(random, 600, 25)
    measured, score = ordinary(random, 600)
    return {"product_group": texts("G{}", codes), **measured, "sales": score + effects}


@among(CLEAN)
def school_subjects(random):
    codes, effects = lottery(random, 600, 6)
    measured, score = ordinary(random, 600)
    subjects = np.array(["art", "maths", "music", "latin", "physics", "sport"])[codes]
    return {"subject": subjects, **measured, "mark": score + effects}


@among(CLEAN)
def counts_under_suggestive_names(random):
    size = random.normal(size=1500)
    counts = {
        name: (40 + 10 * size + random.normal(0, 2, 1500)).round()
        for name in ("years_at_company", "order", "unit", "no_of_patient", "paid", "patient_age")
    }
    return {**counts, "child": random.integers(1, 7, 1500), "y": size + random.normal(size=1500)}


@among(CLEAN)
def identifiers_with_chance_prefixes(random):
    measured, score = ordinary(random, 2000)
    ids = texts("{}-{}", random.integers(1000, 1600, 2000), np.arange(2000))
    return {"customerID": ids, **measured, "leaves": score > 0}


@among(CLEAN)
def tight_clusters_that_are_the_classes(random):
    classes = random.integers(80, size=800)
    values = random.normal(size=(80, 8))[classes] + 0.1 * random.normal(size=(800, 8))
    return {**named(values), "species": texts("s{}", classes)}


@among(CLEAN)
def a_sum_of_causes(random):
    values = random.normal(size=(800, 5))
    return {**named(values), "y": values[:, 0] + 2 * values[:, 1] + 0.1 * random.normal(size=800)}


@among(LEAKY, {"exit_reason"})
def reason_for_leaving(random):
    measured, score = ordinary(random, 600)
    reason = np.where(score > 1, random.choice(["price", "moved"], 600), "none")
    return {**measured, "exit_reason": reason, "left": score > 1}


@among(LEAKY, {"boat", "refund"})
def two_imperfect_leaks(random):
    measured, score = ordinary(random, 900)
    noisy = (score > 0) ^ (random.random((2, 900)) < 0.02)
    boat = np.where(noisy[0], random.integers(1, 20, 900), np.nan)
    return {**measured, "boat": boat, "refund": noisy[1] * random.random(900), "saved": score > 0}


@among(LEAKY, {"fine"})
def leak_of_a_rare_class(random):
    measured, score = ordinary(random, 20_000)
    return {**measured, "fine": (score > 3.8) * random.uniform(1, 9, 20_000), "fraud": score > 3.8}


@among(LEAKY, {"refunded", "disputed"})
def two_halves_of_a_leak(random):
    measured, score = ordinary(random, 900)
    which = random.random(900) < 0.5
    halves = {"refunded": which & (score > 0.5), "disputed": ~which & (score > 0.5)}
    return {**measured, **halves, "fraud": score > 0.5}


@among(LEAKY, {"written", "oral"})
def marks_that_add_up_to_a_pass(random):
    measured, score = ordinary(random, 900)
    written, oral = (50 + 5 * score + random.normal(0, 10, (2, 900))).round()
    return {**measured, "written": written, "oral": oral, "passed": written + oral >= 100}


@among(LEAKY, {"tax"})
def tax_on_the_price(random):
    measured, score = ordinary(random, 600)
    price = (1000 * np.exp(score)).round()
    return {**measured, "tax": (price * random.normal(0.2, 0.005, 600)).round(), "price": price}


@among(LEAKY, {"casual", "registered"})
def parts_of_a_count(random):
    measured, score = ordinary(random, 700)
    casual, registered = random.poisson(20 * np.exp(score / 3 + random.normal(0, 0.5, (2, 700))))
    return {**measured, "casual": casual, "registered": registered, "count": casual + registered}


@among(LEAKY, {"area", "per_metre"})
def factors_of_a_price(random):
    measured, score = ordinary(random, 700)
    area = random.uniform(30, 200, 700).round()
    price = (area * 2000 * np.exp(score / 3)).round(-2)
    return {**measured, "area": area, "per_metre": (price / area).round(), "price": price}
