# Redis, MinIO, a lock service and two gateways, for trying Fencegate on one machine. See docs/operations.md.
name: fencegate

# Only the keys service builds the image: several builds of one tag race, and the loser fails the first "up".
x-fencegate: &fencegate
  image: fencegate:local
  pull_policy: never
  restart: unless-stopped
  stop_grace_period: 30s
  volumes: ["keys:/keys:ro"]
  healthcheck:
    test: ["CMD", "curl", "--fail", "--silent", "http://127.0.0.1:7400/health/ready"]
    interval: 5s
    timeout: 5s
    retries: 12

x-gateway: &gateway
  <<: *fencegate
  entrypoint: ["sh", "-c", 'FENCEGATE_API_KEY=$$(cat /keys/gateway.key) exec fencegate gateway']
  environment:
    FENCEGATE_AUTH_FILE: /keys/auth.json
    FENCEGATE_LOCK_SERVICE: http://lock-service:7400
    FENCEGATE_STORAGE: s3://fencegate/files
    FENCEGATE_S3_ENDPOINT: http://minio:9000
    AWS_ACCESS_KEY_ID: &minio-user fencegate
    AWS_SECRET_ACCESS_KEY: &minio-password ${MINIO_PASSWORD:-fencegate-local}
    AWS_EC2_METADATA_DISABLED: "true"
  depends_on:
    lock-service: {condition: service_healthy}
    bucket: {condition: service_completed_successfully}

services:
  redis:
    image: redis:8-alpine
    command: ["redis-server", "--appendonly", "yes", "--maxmemory-policy", "noeviction"]
    restart: unless-stopped
    volumes: ["redis:/data"]
    healthcheck:
      test: ["CMD-SHELL", "redis-cli ping | grep PONG"]
      interval: 2s
      retries: 30

  minio:
    build: docker/minio
    restart: unless-stopped
    environment: &minio-environment
      MINIO_ROOT_USER: *minio-user
      MINIO_ROOT_PASSWORD: *minio-password
    ports: ["127.0.0.1:9000:9000"]
    volumes: ["minio:/data"]
    healthcheck:
      test: ["CMD", "curl", "--fail", "--silent", "http://127.0.0.1:9000/minio/health/cluster"]
      interval: 2s
      retries: 30

  # Creates the bucket. 409 means that it is there already.
  bucket:
    build: docker/minio
    environment: *minio-environment
    command:
      - sh
      - -c
      - >-
        curl --silent --output /dev/null --write-out '%{http_code}' --request PUT
        --aws-sigv4 aws:amz:us-east-1:s3 --user "$$MINIO_ROOT_USER:$$MINIO_ROOT_PASSWORD"
        --header 'x-amz-content-sha256: UNSIGNED-PAYLOAD' http://minio:9000/fencegate | grep -E '200|409'
    depends_on:
      minio: {condition: service_healthy}

  # Makes one key for the gateways and one for you: docker compose exec lock-service cat /keys/user.key
  keys:
    build: .
    image: fencegate:local
    pull_policy: build
    volumes: ["keys:/keys"]
    entrypoint:
      - sh
      - -ec
      - |
        umask 077
        for name in gateway user; do
          [ -s /keys/$$name.key ] || fencegate create-key --auth-file /keys/auth.json --name $$name --role admin > /keys/$$name.key
        done

  lock-service:
    <<: *fencegate
    command: ["lock-service"]
    environment:
      FENCEGATE_AUTH_FILE: /keys/auth.json
      FENCEGATE_LOCKS: redis://redis:6379
    ports: ["127.0.0.1:7400:7400"]
    depends_on:
      redis: {condition: service_healthy}
      keys: {condition: service_completed_successfully}

  gateway-1:
    <<: *gateway
    ports: ["127.0.0.1:7401:7400"]

  gateway-2:
    <<: *gateway
    ports: ["127.0.0.1:7402:7400"]

volumes:
  redis:
  minio:
  keys:
