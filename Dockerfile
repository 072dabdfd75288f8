FROM python:3.12-slim AS installed
# LightGBM links to OpenMP.
RUN apt-get update && apt-get install -y --no-install-recommends libgomp1 \
    && rm -rf /var/lib/apt/lists/*
COPY pyproject.toml requirements.lock README.md LICENSE /source/
COPY src /source/src
RUN pip install --no-cache-dir --constraint /source/requirements.lock /source && rm -r /source
ENV HEARTHBEAT_DATA=/data
EXPOSE 8470

# The add-on is built from the lines above, and runs as the Supervisor has it.
FROM installed
RUN useradd --system hearthbeat && install -d -o hearthbeat -m 700 /data
USER hearthbeat
VOLUME /data
HEALTHCHECK CMD ["python", "-c", "import urllib.request as u; u.urlopen('http://127.0.0.1:8470/healthz')"]
ENTRYPOINT ["hearthbeat"]
CMD ["serve", "--host", "0.0.0.0"]
