# compose.override.yaml supplies `evarium`: the image of the main services.
# hadolint ignore=DL3006
FROM evarium

USER 0
COPY requirements.txt /tmp/requirements.txt
RUN pip install --no-cache-dir --requirement /tmp/requirements.txt
USER 10001

COPY . /app
CMD ["agent", "/app/guide.py"]
