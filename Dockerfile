# `docker build .` makes the CPU image, and `docker build --target cuda .` the one for an NVIDIA GPU.

FROM python:3.11-slim AS base
ENV PIP_NO_CACHE_DIR=1
RUN useradd --create-home winnow && install -d -m 0700 -o winnow /data
WORKDIR /src
COPY pyproject.toml constraints.txt ./
COPY deploy/install.py deploy/
ENV WINNOW_DATA_DIR=/data HF_HOME=/data/models
VOLUME /data
ENTRYPOINT ["winnow"]
CMD ["run"]

FROM base AS cuda
# Triton compiles some of torch's CUDA kernels when they are first used.
RUN apt-get update \
    && apt-get install -y --no-install-recommends gcc libc6-dev \
    && rm -rf /var/lib/apt/lists/*
RUN python deploy/install.py --torch cuda
COPY . .
RUN pip install --no-deps .
USER winnow
WORKDIR /data
RUN python -c "from winnow.db.pgserver.programs import programs_folder; programs_folder()"

FROM base AS cpu
RUN python deploy/install.py --torch cpu
COPY . .
RUN pip install --no-deps .
USER winnow
WORKDIR /data
RUN python -c "from winnow.db.pgserver.programs import programs_folder; programs_folder()"
