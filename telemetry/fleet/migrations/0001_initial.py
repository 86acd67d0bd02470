import django.core.validators
import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
    ]

    operations = [
        migrations.CreateModel(
            name='Hardware',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=100, unique=True)),
                ('archived', models.BooleanField(default=False, help_text='Leaves it out of plans and lists, and keeps its history.')),
                ('kind', models.CharField(blank=True, choices=[('gpu', 'GPU'), ('cpu', 'CPU')], default='gpu', max_length=8)),
                ('devices', models.PositiveIntegerField(blank=True, default=1, help_text='GPUs in one machine. 1 for a CPU server.', validators=[django.core.validators.MinValueValidator(1), django.core.validators.MaxValueValidator(4096)])),
                ('memory_gb', models.FloatField(blank=True, null=True, validators=[django.core.validators.MinValueValidator(0.1), django.core.validators.MaxValueValidator(1000000)], verbose_name='memory per device (GB)')),
            ],
            options={
                'verbose_name_plural': 'hardware',
                'ordering': ['pk'],
                'abstract': False,
            },
        ),
        migrations.CreateModel(
            name='Source',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=100, unique=True)),
                ('archived', models.BooleanField(default=False, help_text='Leaves it out of plans and lists, and keeps its history.')),
                ('url', models.CharField(help_text="Prometheus's address, such as http://127.0.0.1:9090.", max_length=500, verbose_name='address')),
            ],
            options={
                'ordering': ['pk'],
                'abstract': False,
            },
        ),
        migrations.CreateModel(
            name='Offer',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=100, unique=True)),
                ('archived', models.BooleanField(default=False, help_text='Leaves it out of plans and lists, and keeps its history.')),
                ('model', models.CharField(blank=True, help_text='For an API: the model that it serves.', max_length=200)),
                ('substitute', models.CharField(blank=True, help_text='For a closed model: the open one that could replace it.', max_length=200, verbose_name='open substitute')),
                ('ttft_p95_s', models.FloatField(blank=True, help_text='For an API: as you measured it. Without it the API is marked unverified.', null=True, validators=[django.core.validators.MinValueValidator(0.0001), django.core.validators.MaxValueValidator(3600)], verbose_name='time to first token, p95 (s)')),
                ('tpot_p95_s', models.FloatField(blank=True, help_text='For an API: as you measured it. Without it the API is marked unverified.', null=True, validators=[django.core.validators.MinValueValidator(0.0001), django.core.validators.MaxValueValidator(3600)], verbose_name='time per output token, p95 (s)')),
                ('lead_days', models.PositiveIntegerField(blank=True, default=0, help_text='From order to serving traffic.', validators=[django.core.validators.MinValueValidator(0), django.core.validators.MaxValueValidator(3650)], verbose_name='lead time (days)')),
                ('region', models.CharField(blank=True, max_length=100)),
                ('spot', models.BooleanField(default=False, help_text='The provider can take the machines back at any time.')),
                ('term_months', models.PositiveIntegerField(blank=True, null=True, validators=[django.core.validators.MinValueValidator(1), django.core.validators.MaxValueValidator(240)], verbose_name='commitment (months)')),
                ('ends_on', models.DateField(blank=True, null=True, verbose_name='commitment ends on')),
                ('already_owned', models.BooleanField(default=False, help_text='It then costs only what running it adds.')),
                ('card_only', models.BooleanField(default=False, help_text="The server's chassis and space are not counted.", verbose_name='a card for an existing server')),
                ('machines', models.PositiveIntegerField(blank=True, help_text='How many you own or have committed to. For a card, the servers that can take one.', null=True, validators=[django.core.validators.MinValueValidator(0), django.core.validators.MaxValueValidator(1000000)])),
                ('idle_hours', models.CharField(blank=True, help_text='For owned machines that have other work: when they are free, such as 22:00-06:00.', max_length=11, validators=[django.core.validators.RegexValidator('^(?:[01]?\\d|2[0-4]):00-(?:[01]?\\d|2[0-4]):00\\Z', 'Enter whole hours, such as 22:00-06:00.')])),
                ('hardware', models.ForeignKey(blank=True, help_text='Leave empty for an API.', null=True, on_delete=django.db.models.deletion.PROTECT, to='fleet.hardware')),
            ],
            options={
                'ordering': ['pk'],
                'abstract': False,
            },
        ),
        migrations.CreateModel(
            name='Price',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('effective', models.DateField(blank=True, null=True)),
                ('per_hour', models.DecimalField(blank=True, decimal_places=8, help_text='For the whole machine.', max_digits=20, null=True, validators=[django.core.validators.MinValueValidator(0), django.core.validators.MaxValueValidator(100000000000)], verbose_name='rent per hour')),
                ('purchase', models.DecimalField(blank=True, decimal_places=8, help_text='The whole machine, or its cards if the chassis is stated apart.', max_digits=20, null=True, validators=[django.core.validators.MinValueValidator(0), django.core.validators.MaxValueValidator(100000000000)], verbose_name='purchase price')),
                ('chassis', models.DecimalField(blank=True, decimal_places=8, max_digits=20, null=True, validators=[django.core.validators.MinValueValidator(0), django.core.validators.MaxValueValidator(100000000000)], verbose_name='chassis price')),
                ('life_months', models.PositiveIntegerField(blank=True, null=True, validators=[django.core.validators.MinValueValidator(1), django.core.validators.MaxValueValidator(600)], verbose_name='life (months)')),
                ('resale', models.DecimalField(blank=True, decimal_places=8, help_text='At the end of its life.', max_digits=20, null=True, validators=[django.core.validators.MinValueValidator(0), django.core.validators.MaxValueValidator(100000000000)], verbose_name='resale value')),
                ('cost_of_capital', models.DecimalField(blank=True, decimal_places=8, help_text='A year, as a share: 0.08 is 8%.', max_digits=20, null=True, validators=[django.core.validators.MinValueValidator(0), django.core.validators.MaxValueValidator(1)], verbose_name='cost of capital')),
                ('spares', models.DecimalField(blank=True, decimal_places=8, help_text='As a share of the purchase and chassis prices: 0.05 is 5%.', max_digits=20, null=True, validators=[django.core.validators.MinValueValidator(0), django.core.validators.MaxValueValidator(1)], verbose_name='spares')),
                ('electrical_work', models.DecimalField(blank=True, decimal_places=8, help_text="Paid once, and spread over the machine's life.", max_digits=20, null=True, validators=[django.core.validators.MinValueValidator(0), django.core.validators.MaxValueValidator(100000000000)], verbose_name='electrical work')),
                ('watts', models.DecimalField(blank=True, decimal_places=8, help_text="The whole machine's mean draw.", max_digits=20, null=True, validators=[django.core.validators.MinValueValidator(0), django.core.validators.MaxValueValidator(10000000)], verbose_name='power (W)')),
                ('host_watts', models.DecimalField(blank=True, decimal_places=8, help_text="Added to the GPUs' draw where that is measured.", max_digits=20, null=True, validators=[django.core.validators.MinValueValidator(0), django.core.validators.MaxValueValidator(10000000)], verbose_name='power without the GPUs (W)')),
                ('pue', models.DecimalField(blank=True, decimal_places=4, help_text='1 if empty.', max_digits=6, null=True, validators=[django.core.validators.MinValueValidator(1), django.core.validators.MaxValueValidator(10)], verbose_name='PUE')),
                ('per_kwh', models.DecimalField(blank=True, decimal_places=8, max_digits=20, null=True, validators=[django.core.validators.MinValueValidator(0), django.core.validators.MaxValueValidator(1000000)], verbose_name='price per kWh')),
                ('space_per_month', models.DecimalField(blank=True, decimal_places=8, max_digits=20, null=True, validators=[django.core.validators.MinValueValidator(0), django.core.validators.MaxValueValidator(100000000000)], verbose_name='space per month')),
                ('support_per_month', models.DecimalField(blank=True, decimal_places=8, help_text='Contracts, licences and driver upkeep.', max_digits=20, null=True, validators=[django.core.validators.MinValueValidator(0), django.core.validators.MaxValueValidator(100000000000)], verbose_name='support per month')),
                ('staff_per_month', models.DecimalField(blank=True, decimal_places=8, help_text="One machine's share.", max_digits=20, null=True, validators=[django.core.validators.MinValueValidator(0), django.core.validators.MaxValueValidator(100000000000)], verbose_name='staff per month')),
                ('per_month', models.DecimalField(blank=True, decimal_places=8, help_text='Or space, support and staff in one figure.', max_digits=20, null=True, validators=[django.core.validators.MinValueValidator(0), django.core.validators.MaxValueValidator(100000000000)], verbose_name='other cost per month')),
                ('per_million_input', models.DecimalField(blank=True, decimal_places=8, max_digits=20, null=True, validators=[django.core.validators.MinValueValidator(0), django.core.validators.MaxValueValidator(100000000000)], verbose_name='per million input tokens')),
                ('per_million_cached', models.DecimalField(blank=True, decimal_places=8, help_text='The input price if empty.', max_digits=20, null=True, validators=[django.core.validators.MinValueValidator(0), django.core.validators.MaxValueValidator(100000000000)], verbose_name='per million cached input tokens')),
                ('per_million_output', models.DecimalField(blank=True, decimal_places=8, max_digits=20, null=True, validators=[django.core.validators.MinValueValidator(0), django.core.validators.MaxValueValidator(100000000000)], verbose_name='per million output tokens')),
                ('currency', models.CharField(blank=True, help_text="Of these prices. The installation's if empty.", max_length=3)),
                ('exchange_rate', models.DecimalField(blank=True, decimal_places=8, help_text="What one unit of that currency is in the installation's.", max_digits=20, null=True, validators=[django.core.validators.MinValueValidator(0), django.core.validators.MaxValueValidator(1000000)], verbose_name='exchange rate')),
                ('source', models.CharField(blank=True, help_text='A quote, a contract or a list.', max_length=300, verbose_name='price source')),
                ('priced_on', models.DateField(blank=True, null=True, verbose_name='price seen on')),
                ('offer', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='prices', to='fleet.offer')),
            ],
            options={
                'ordering': [models.OrderBy(models.F('effective'), nulls_first=True)],
                'abstract': False,
            },
        ),
        migrations.CreateModel(
            name='Profile',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=100, unique=True)),
                ('archived', models.BooleanField(default=False, help_text='Leaves it out of plans and lists, and keeps its history.')),
                ('model', models.CharField(help_text='Profiles and API offers of one model are compared.', max_length=200)),
                ('devices', models.PositiveIntegerField(blank=True, default=1, validators=[django.core.validators.MinValueValidator(1), django.core.validators.MaxValueValidator(4096)], verbose_name='devices per replica')),
                ('runtime', models.CharField(blank=True, help_text='With its version, such as vllm 0.11.0.', max_length=100)),
                ('precision', models.CharField(blank=True, help_text='Such as bf16 or fp8.', max_length=32)),
                ('max_batch', models.PositiveIntegerField(blank=True, help_text="vLLM's --max-num-seqs.", null=True, validators=[django.core.validators.MinValueValidator(1), django.core.validators.MaxValueValidator(65536)], verbose_name='batch limit')),
                ('token_budget', models.PositiveIntegerField(blank=True, help_text='Tokens in one step: --max-num-batched-tokens.', null=True, validators=[django.core.validators.MinValueValidator(1), django.core.validators.MaxValueValidator(10000000)])),
                ('kv_tokens', models.PositiveIntegerField(blank=True, help_text='Estimated if empty.', null=True, validators=[django.core.validators.MinValueValidator(1), django.core.validators.MaxValueValidator(1000000000)], verbose_name='KV cache (tokens)')),
                ('settings', models.JSONField(blank=True, default=dict)),
                ('hardware', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, to='fleet.hardware')),
            ],
            options={
                'ordering': ['pk'],
                'abstract': False,
            },
        ),
        migrations.CreateModel(
            name='Pool',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=100, unique=True)),
                ('archived', models.BooleanField(default=False, help_text='Leaves it out of plans and lists, and keeps its history.')),
                ('replicas', models.PositiveIntegerField(blank=True, null=True, validators=[django.core.validators.MinValueValidator(0), django.core.validators.MaxValueValidator(1000000)])),
                ('failure_domain', models.PositiveIntegerField(blank=True, help_text='Replicas that can fail together. If empty, those on one machine, or none for a one-machine pool.', null=True, validators=[django.core.validators.MinValueValidator(0), django.core.validators.MaxValueValidator(1000000)])),
                ('maintenance', models.PositiveIntegerField(blank=True, default=0, help_text='Replicas out of service for planned work.', validators=[django.core.validators.MinValueValidator(0), django.core.validators.MaxValueValidator(1000000)])),
                ('min_replicas', models.PositiveIntegerField(blank=True, null=True, validators=[django.core.validators.MinValueValidator(0), django.core.validators.MaxValueValidator(1000000)], verbose_name='fewest replicas')),
                ('max_replicas', models.PositiveIntegerField(blank=True, help_text='Only for an autoscaled pool.', null=True, validators=[django.core.validators.MinValueValidator(1), django.core.validators.MaxValueValidator(1000000)], verbose_name='most replicas')),
                ('protected_replicas', models.PositiveIntegerField(blank=True, default=0, help_text='Kept for interactive work even when it is quiet, and never lent to batch work.', validators=[django.core.validators.MinValueValidator(0), django.core.validators.MaxValueValidator(1000000)])),
                ('region', models.CharField(blank=True, max_length=100)),
                ('use_modelled_rate', models.BooleanField(default=False, help_text="Plans on the model's replica rate even where a load test gives a measured one.")),
                ('match', models.JSONField(blank=True, default=dict)),
                ('offer', models.ForeignKey(blank=True, help_text='How its machines are paid for.', null=True, on_delete=django.db.models.deletion.PROTECT, to='fleet.offer')),
                ('profile', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='pools', to='fleet.profile')),
            ],
            options={
                'ordering': ['pk'],
                'abstract': False,
            },
        ),
        migrations.CreateModel(
            name='Workload',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=100, unique=True)),
                ('archived', models.BooleanField(default=False, help_text='Leaves it out of plans and lists, and keeps its history.')),
                ('owner', models.CharField(blank=True, max_length=100)),
                ('kind', models.CharField(blank=True, choices=[('interactive', 'Interactive: a person waits'), ('batch', 'Batch: it has a deadline')], default='interactive', max_length=16)),
                ('starts_at', models.TimeField(blank=True, help_text="When a day's work is released. Midnight if empty.", null=True, verbose_name='batch starts at')),
                ('unit', models.CharField(blank=True, choices=[('request', 'Request'), ('image', 'Image'), ('audio_second', 'Second of audio'), ('sample', 'Training sample')], default='request', max_length=16)),
                ('priority', models.FloatField(blank=True, default=0, help_text='The higher goes first.')),
                ('shares', models.JSONField(blank=True, default=dict)),
                ('match', models.JSONField(blank=True, default=dict)),
                ('quality_floor', models.CharField(blank=True, help_text='Such as gsm8k >= 0.75. Work on a release below it is no service unit.', max_length=200)),
                ('burst_ratio', models.FloatField(blank=True, help_text='Busiest five minutes over busiest hour. Used until five-minute data shows it.', null=True, validators=[django.core.validators.MinValueValidator(1), django.core.validators.MaxValueValidator(1000)])),
                ('peak_to_mean', models.FloatField(blank=True, help_text='For daily totals. Used until a week of hourly data shows it.', null=True, validators=[django.core.validators.MinValueValidator(1), django.core.validators.MaxValueValidator(1000)], verbose_name='busiest hour over daily mean')),
                ('input_tokens', models.FloatField(blank=True, help_text='If the data has none.', null=True, validators=[django.core.validators.MinValueValidator(0), django.core.validators.MaxValueValidator(100000000)], verbose_name='typical input tokens')),
                ('output_tokens', models.FloatField(blank=True, null=True, validators=[django.core.validators.MinValueValidator(0), django.core.validators.MaxValueValidator(100000000)], verbose_name='typical output tokens')),
                ('expected_per_day', models.FloatField(blank=True, help_text='For a new service. Used until there are two weeks of history.', null=True, validators=[django.core.validators.MinValueValidator(0), django.core.validators.MaxValueValidator(10000000000000)], verbose_name='expected requests a day')),
                ('pool', models.ManyToManyField(blank=True, related_name='workloads', to='fleet.pool', verbose_name='pools')),
                ('source', models.ManyToManyField(blank=True, related_name='workloads', to='fleet.source', verbose_name='sources')),
            ],
            options={
                'verbose_name': 'class',
                'verbose_name_plural': 'classes',
                'ordering': ['pk'],
                'abstract': False,
            },
        ),
        migrations.CreateModel(
            name='TargetSet',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('effective', models.DateField(blank=True, null=True)),
                ('targets', models.JSONField(blank=True, default=list)),
                ('workload', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='target_sets', to='fleet.workload')),
            ],
            options={
                'ordering': [models.OrderBy(models.F('effective'), nulls_first=True)],
                'abstract': False,
            },
        ),
    ]
