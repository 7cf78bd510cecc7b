# nnet itself decides what is stale, so the reports are phony targets and cost little to ask for.
#
#   make hw3.pdf [DATA=DIR]      make hw5.pdf [DIGITS=DIR]      make figures
#   make submission NETID=abc [HW=hw5 [IMAGES=no]]
#   make test      make lint      make bench [ONLY=PART]      make clean
#
# Reports also take AUTHOR="Your Name", ENGINE=latex, and any other flags in OPTIONS="...".
# `make test` passes OPTIONS to pytest. PYTHON=/path/to/python chooses the interpreter of .venv.

HW ?= hw3
SETUP := $(or $(PYTHON),python3) tools/make_venv.py
RUN := .venv/bin/python -m
PARTS := cli core data experiments report

# $(call quoted,NAME) is the variable's text as one shell word, whatever characters it holds.
quoted = '$(subst ','\'',$(value $1))'
flag = $(if $(value $2),$1=$(call quoted,$2))
unexport AUTHOR DATA DIGITS ENGINE NETID
report_flags = $(call flag,--author,AUTHOR) $(call flag,--engine,ENGINE) $(OPTIONS)
# An unzipped submission has hw3.flags or hw5.flags, which built the report that was handed in.
submitted = $(if $(wildcard $1.flags),$(shell cat $1.flags))
hw3_flags = $(call submitted,hw3) $(call flag,--data,DATA) $(report_flags)
hw5_flags = $(call submitted,hw5) $(call flag,--data,DIGITS) $(report_flags)

.PHONY: hw3.pdf hw5.pdf figures submission test lint bench clean dev cluster

hw3.pdf hw5.pdf: %.pdf:
	@sh nnet $* $($*_flags)

figures: $(HW).pdf

submission:
	@$(SETUP) all
	@.venv/bin/python tools/make_submission.py $(call quoted,NETID) $(HW) $($(HW)_flags)

dev cluster:
	@$(SETUP) $@

test: dev
	$(RUN) pytest --numprocesses=logical --dist=loadfile $(OPTIONS)

# mypy cannot follow the folders' renaming to nnet.*, so it is given a view made of links.
lint: dev
	$(RUN) ruff check
	$(RUN) ruff format --check
	@rm -rf .venv/view && mkdir -p .venv/view/nnet
	@ln -s $(addprefix ../../../,$(PARTS) $(wildcard api/*.py)) .venv/view/nnet/
	$(RUN) mypy --strict
	$(RUN) mypy --strict tools benchmarks

bench:
	@$(SETUP) bench
	@env -u OPENBLAS_CORETYPE -u OPENBLAS_L2_SIZE $(RUN) benchmarks $(ONLY)

clean:
	@$(SETUP)
	@.venv/bin/python tools/clean.py
