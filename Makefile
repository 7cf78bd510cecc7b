# nnet itself decides what is stale, so the reports are phony targets and cost little to ask for.
#
#   make hw3.pdf [DATA=DIR]      make hw5.pdf [DIGITS=DIR]      make figures
#   make submission NETID=abc [HW=hw5]
#   make test      make lint      make bench [ONLY=PART]      make clean
#
# Reports also take AUTHOR="Your Name", ENGINE=latex, and any other flags in OPTIONS="...".

PYTHON ?= python3
HW ?= hw3
BIN := .venv/bin
PARTS := cli core data experiments report
export PYTHON

# $(call quoted,NAME) is the variable's text as one shell word, whatever characters it holds.
quoted = '$(subst ','\'',$(value $1))'
flag = $(if $(value $2),$1=$(call quoted,$2))
unexport AUTHOR DATA DIGITS ENGINE NETID
report_flags = $(call flag,--author,AUTHOR) $(call flag,--engine,ENGINE) $(OPTIONS)
hw3_flags = $(call flag,--data,DATA) $(report_flags)
hw5_flags = $(call flag,--data,DIGITS) $(report_flags)

.PHONY: hw3.pdf hw5.pdf figures submission test lint bench clean dev

hw3.pdf hw5.pdf: %.pdf:
	@./nnet $* $($*_flags)

figures: $(HW).pdf

submission:
	@$(PYTHON) tools/make_submission.py $(call quoted,NETID) $(HW) $($(HW)_flags)

dev:
	@$(PYTHON) tools/make_venv.py dev

test: dev
	$(BIN)/pytest

# mypy cannot follow the folders' renaming to nnet.*, so it is given a view made of links.
lint: dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	@mkdir -p .venv/view/nnet
	@ln -sf $(addprefix ../../../,$(PARTS) $(wildcard api/*.py)) .venv/view/nnet/
	$(BIN)/mypy --strict
	$(BIN)/mypy --strict tools benchmarks

bench:
	@$(PYTHON) tools/make_venv.py bench
	@env -u OPENBLAS_CORETYPE -u OPENBLAS_L2_SIZE $(BIN)/python -m benchmarks $(ONLY)

clean:
	@$(PYTHON) tools/make_venv.py
	@$(BIN)/python tools/clean.py
