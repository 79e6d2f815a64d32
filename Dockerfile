FROM python:3.11-slim

COPY . /src
RUN pip install --no-cache-dir -c /src/constraints.txt /src \
    && useradd --create-home winnow \
    && install -d -m 0700 -o winnow /data

USER winnow
WORKDIR /data
ENV WINNOW_DATA_DIR=/data HF_HOME=/data/models
VOLUME /data
ENTRYPOINT ["winnow"]
CMD ["run"]
